// Uses the ADBC driver as a C program does, and checks the parts of adbc.h's contract that a driver
// manager would hide.
#include <arrow-adbc/adbc.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

AdbcStatusCode AdbcDriverInit(int version, void* driver, struct AdbcError* error);

static struct AdbcError error;

#define REQUIRE(condition)                                                          \
  if (!(condition)) {                                                               \
    fprintf(stderr, "line %d: %s\n", __LINE__, error.message ? error.message : ""); \
    exit(1);                                                                        \
  }
#define OK(call) REQUIRE((call) == ADBC_STATUS_OK)

static int releases;
static void release_schema(struct ArrowSchema* schema) { schema->release = NULL, ++releases; }
static void release_array(struct ArrowArray* array) { array->release = NULL, ++releases; }

// Binds one row of two integers, in columns without names.
static void bind(struct AdbcStatement* statement, int64_t first, int64_t second) {
  struct ArrowSchema field = {.format = "l", .name = "", .release = release_schema};
  struct ArrowSchema* fields[] = {&field, &field};
  struct ArrowSchema schema = {"+s", "", NULL, 0, 2, fields, NULL, release_schema, NULL};
  const void* buffers[3][2] = {{NULL, &first}, {NULL, &second}, {NULL, NULL}};
  struct ArrowArray columns[2] = {{1, 0, 0, 2, 0, buffers[0], NULL, NULL, release_array, NULL},
                                  {1, 0, 0, 2, 0, buffers[1], NULL, NULL, release_array, NULL}};
  struct ArrowArray* children[] = {&columns[0], &columns[1]};
  struct ArrowArray batch = {1, 0, 0, 1, 2, buffers[2], children, NULL, release_array, NULL};
  releases = 0;
  OK(AdbcStatementBind(statement, &batch, &schema, &error));
  REQUIRE(releases == 2 && batch.release == NULL && schema.release == NULL);
}

static void query_with_parameters(struct AdbcStatement* statement) {
  struct ArrowArrayStream stream;
  struct ArrowArray batch;
  int64_t changed = 0;
  OK(AdbcStatementSetSqlQuery(statement, "SELECT i * ? FROM range(?) t(i)", &error));
  OK(AdbcStatementPrepare(statement, &error));
  REQUIRE(AdbcStatementExecuteQuery(statement, &stream, NULL, &error) == ADBC_STATUS_INVALID_STATE);
  bind(statement, 7, 4);
  OK(AdbcStatementExecuteQuery(statement, &stream, &changed, &error));
  REQUIRE(changed == -1);
  while (stream.get_next(&stream, &batch) == 0 && batch.release != NULL) {
    const int64_t* values = batch.children[0]->buffers[1];
    for (int64_t row = 0; row < batch.length; ++row) printf("%lld ", (long long)values[row]);
    batch.release(&batch);
  }
  REQUIRE(stream.get_next(&stream, &batch) == 0 && batch.release == NULL);
  stream.release(&stream);
  REQUIRE(stream.release == NULL);
}

static void cancel(struct AdbcStatement* statement) {
  struct ArrowArrayStream stream;
  struct ArrowArray batch;
  AdbcStatusCode status = ADBC_STATUS_OK;
  REQUIRE(AdbcStatementCancel(statement, &error) == ADBC_STATUS_INVALID_STATE);
  OK(AdbcStatementSetSqlQuery(statement, "FROM range(1000000000000)", &error));
  OK(AdbcStatementExecuteQuery(statement, &stream, NULL, &error));
  REQUIRE(stream.get_next(&stream, &batch) == 0 && batch.length > 0);
  batch.release(&batch);
  OK(AdbcStatementCancel(statement, &error));
  REQUIRE(stream.get_next(&stream, &batch) == ECANCELED);
  REQUIRE(stream.get_next(&stream, &batch) == ECANCELED);
  REQUIRE(AdbcErrorFromArrayStream(&stream, &status) != NULL && status == ADBC_STATUS_CANCELLED);
  stream.release(&stream);
}

static void versions(void) {
  struct AdbcDriver driver;
  memset(&driver, 0xFF, sizeof driver);
  OK(AdbcDriverInit(ADBC_VERSION_1_0_0, &driver, NULL));
  REQUIRE(((unsigned char*)&driver)[ADBC_DRIVER_1_0_0_SIZE] == 0xFF);
  REQUIRE(AdbcDriverInit(2000000, &driver, NULL) == ADBC_STATUS_NOT_IMPLEMENTED);
  OK(AdbcDriverInit(ADBC_VERSION_1_1_0, &driver, NULL));
  for (size_t at = offsetof(struct AdbcDriver, release); at < sizeof driver; at += sizeof(void*)) {
    void* entry = NULL;
    memcpy(&entry, (char*)&driver + at, sizeof entry);
    REQUIRE(entry != NULL);
  }
}

int main(void) {
  struct AdbcDatabase database = {0};
  struct AdbcConnection connection = {0};
  struct AdbcStatement statement = {0};
  versions();
  REQUIRE(AdbcDatabaseInit(&database, NULL) == ADBC_STATUS_INVALID_STATE);
  OK(AdbcDatabaseNew(&database, &error));
  OK(AdbcConnectionNew(&connection, &error));
  REQUIRE(AdbcConnectionInit(&connection, &database, &error) == ADBC_STATUS_INVALID_STATE);
  OK(AdbcDatabaseInit(&database, &error));
  OK(AdbcConnectionInit(&connection, &database, &error));

  char value[5] = "....";
  size_t length = 4;
  const char* const autocommit = ADBC_CONNECTION_OPTION_AUTOCOMMIT;
  OK(AdbcConnectionGetOption(&connection, autocommit, value, &length, &error));
  REQUIRE(length == 5 && strcmp(value, "....") == 0);
  OK(AdbcConnectionGetOption(&connection, autocommit, value, &length, &error));
  REQUIRE(strcmp(value, "true") == 0);
  REQUIRE(AdbcConnectionGetOption(&connection, "x", value, &length, NULL) == ADBC_STATUS_NOT_FOUND);
  REQUIRE(AdbcConnectionCommit(&connection, NULL) == ADBC_STATUS_INVALID_STATE);

  OK(AdbcStatementNew(&connection, &statement, &error));
  REQUIRE(AdbcStatementPrepare(&statement, &error) == ADBC_STATUS_INVALID_STATE);
  query_with_parameters(&statement);
  cancel(&statement);
  OK(AdbcStatementSetSqlQuery(&statement, "SELEC 1", &error));
  REQUIRE(AdbcStatementExecuteQuery(&statement, NULL, NULL, &error) ==
          ADBC_STATUS_INVALID_ARGUMENT);
  REQUIRE(strstr(error.message, "SELEC") != NULL && strncmp(error.sqlstate, "42000", 5) == 0);
  error.release(&error);
  REQUIRE(error.release == NULL);

  OK(AdbcStatementRelease(&statement, &error));
  REQUIRE(AdbcStatementRelease(&statement, NULL) == ADBC_STATUS_INVALID_STATE);
  OK(AdbcConnectionRelease(&connection, &error));
  OK(AdbcDatabaseRelease(&database, &error));
  return 0;
}

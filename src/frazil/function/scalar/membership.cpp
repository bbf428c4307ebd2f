// is_in: whether a value is among the elements of a list.
#include <numeric>

#include "frazil/algorithm/grouper.h"
#include "frazil/algorithm/partition.h"
#include "frazil/column/gather.h"
#include "frazil/function/cast.h"
#include "frazil/function/nested/lists.h"
#include "frazil/function/scalar/kernel.h"
#include "frazil/function/scalar/row_comparison.h"
#include "frazil/function/supertype.h"

namespace frazil {
namespace {

// A vector comparison with one member costs about this fraction of a hash look-up.
constexpr size_t kMostComparedMembers = 8;

// The elements of one list, prepared for many look-ups. Immutable, so workers share it.
class MemberSet {
 public:
  MemberSet(const Column& elements, const DataType& type) : has_null_(elements.null_count() > 0) {
    // An element that the type cannot hold equals no value of it.
    Column members = convert_exactly(elements, type);
    if (members.validity()) {
      members = gather(members, Indices::of_set_bits(members.validity(), members.size()));
    }
    if (members.size() <= kMostComparedMembers && !type.is_nested()) {
      for (size_t i = 0; i < members.size(); ++i) few_.push_back(members.slice(i, 1));
      return;
    }
    many_.emplace(std::span(&type, 1), members.size());
    Vector<uint32_t> ids(members.size());
    many_->insert({&members, 1}, members.size(), ids.data());
  }

  bool has_null() const { return has_null_; }

  Bitmap contains(const Column& values, Grouper::Lookup& lookup) const {
    const size_t rows = values.size();
    if (many_) {
      Vector<uint32_t> ids(rows);
      many_->find({&values, 1}, rows, ids.data(), lookup);
      return equal_rows(Column::of_values(UInt32, ids.release()),
                        Column::constant(Scalar(kNoId).column(), rows), /*negate=*/true);
    }
    Vector<uint64_t> words(divide_up(rows, 64), 0);
    for (const Column& member : few_) {
      const Bitmap equal = equal_rows(values, Column::constant(member, rows));
      for (size_t w = 0; w < words.size(); ++w) words[w] |= equal.word(w);
    }
    return Bitmap(words.release());
  }

 private:
  bool has_null_;
  std::vector<Column> few_;
  std::optional<Grouper> many_;
};

bool has_set_bit(const Bitmap& bits, size_t first, size_t end) {
  constexpr size_t kBitsAtOnce = 56;
  for (size_t bit = bits.offset() + first, left = end - first;;
       bit += kBitsAtOnce, left -= kBitsAtOnce) {
    const uint64_t word = load<uint64_t>(bits.buffer().data() + bit / 8) >> bit % 8;
    if (left <= kBitsAtOnce) return (word & low_bits(left)) != 0;
    if ((word & low_bits(kBitsAtOnce)) != 0) return true;
  }
}

class IsIn {
 public:
  IsIn(bool nulls_equal, std::shared_ptr<const MemberSet> literal_set)
      : nulls_equal_(nulls_equal), set_(std::move(literal_set)), is_literal_(set_ != nullptr) {}

  Column operator()(Columns columns) {
    const Column& values = columns[0];
    const Column& lists = columns[1];
    const size_t rows = values.size();
    if (!lists.is_constant()) return search_each_list(values, lists);
    if (!lists.base().is_valid(0)) return Column::nulls(Boolean, rows);
    if (!is_literal_ && !lists.base().is(list_of_set_)) {
      set_ = std::make_shared<const MemberSet>(lists.base().elements_at(0), values.type());
      list_of_set_ = lists.base();
      lookup_.emplace();
    }
    const Bitmap found = set_->contains(values, *lookup_);
    const Bitmap& valid = values.validity();
    if (!nulls_equal_ || !valid) return Column::of_bits(rows, found, valid);
    return Column::of_bits(rows, Bitmap::from_words(rows, [&](size_t w) {
                             return set_->has_null() ? found.word(w) | ~valid.word(w)
                                                     : found.word(w) & valid.word(w);
                           }));
  }

 private:
  Column search_each_list(const Column& values, const Column& lists) const {
    const size_t rows = values.size();
    const auto [elements, offsets] = segments_of(lists);
    const Column members = convert_exactly(elements, values.type());
    const size_t count = members.size();
    const Column wanted = values.is_constant() ? Column::constant(values.base(), count)
                                               : gather(values, segment_ids(offsets));
    const Bitmap equal = intersect(equal_rows(wanted, members), members.validity(), count);
    const Bitmap nulls = invert(elements.validity(), count);
    const Bitmap found = Bitmap::from_test(rows, [&, starts = offsets.data()](size_t row) {
      return has_set_bit(values.is_valid(row) ? equal : nulls, starts[row], starts[row + 1]);
    });
    return Column::of_bits(
        rows, found,
        intersect(lists.validity(), nulls_equal_ ? Bitmap() : values.row_validity(), rows));
  }

  bool nulls_equal_;
  std::shared_ptr<const MemberSet> set_;
  bool is_literal_;
  Column list_of_set_;
  std::optional<Grouper::Lookup> lookup_{std::in_place};
};

// The type in which values are looked up; none if the elements are of another kind.
std::optional<DataType> searched_type(const DataType& value, const DataType& element) {
  const auto both = [&](auto test) { return test(value) && test(element); };
  if (value == element || element.is_null()) return value;
  if (value.is_null()) return element;
  if (both([](const DataType& type) { return type == String || type.has_categories(); })) {
    return value.id() == TypeId::Enum ? value : String;
  }
  if (both([](const DataType& type) { return type.is_integer() || type.is_decimal(); }))
    return value;
  if (value.is_float() && element.is_float()) return value;
  if (value.is_temporal() && value.id() == element.id() &&
      value.time_zone().empty() == element.time_zone().empty()) {
    return value;
  }
  if (value.is_nested() && element.is_nested()) return supertype(value, element);
  return std::nullopt;
}

Binding bind_is_in(const Call& call) {
  const DataType& list_type = call.type(1);
  const auto& literal = call.arguments[1].literal;
  const bool has_lists = is_list_like(list_type);
  if (!has_lists || (is_list_like(call.type()) && !list_type.inner().is_nested() &&
                     !list_type.inner().is_null())) {
    if (!has_lists && !list_type.is_null() && (literal || is_list_like(call.type()))) call.refuse();
    // A column of candidates is one list for all rows.
    const ExprPtr list = make_expr("implode", {make_argument(1)});
    return rewrite(make_expr("is_in", {make_argument(0), list}, call.options.given()));
  }
  const auto type = searched_type(call.type(0), list_type.inner());
  if (!type) {
    fail<InvalidOperationError>("`is_in` cannot check for {} values in {} data: cast one of them",
                                call.type(0).to_string(), list_type.to_string());
  }
  std::shared_ptr<const MemberSet> set;
  DataType wanted_list = type->is_nested() ? List(*type) : list_type;
  if (literal && !literal->is_null()) {
    Column elements = literal->column().elements_at(0);
    if (type->is_nested()) elements = flatten(cast_column(elements, *type));
    // A bare float means its nearest value, as it does in a comparison.
    if (type->is_float()) elements = cast_column(elements, *type);
    set = std::make_shared<const MemberSet>(elements, *type);
    // In the column's own type, a scan can prune by the list.
    if (convert_exactly(elements, *type).null_count() == elements.null_count()) {
      wanted_list = List(*type);
    }
  }
  const IsIn kernel(call.options.get<bool>("nulls_equal"), std::move(set));
  return {Boolean, Elementwise(kernel), {*type, wanted_list}};
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("is_in", 2, bind_is_in,
               {.options = {{"nulls_equal", false}}, .id = FunctionId::IsIn});
});

}  // namespace
}  // namespace frazil

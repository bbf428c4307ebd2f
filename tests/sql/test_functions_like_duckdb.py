"""Scalar functions that Polars lacks, and forms that it refuses, give DuckDB's values."""

import datetime as dt
from decimal import Decimal

import duckdb
import pytest
from function_cases import cases, select, table

import frazil as pl

NUMBERS = """
i^2; 2**b; b<<2; b>>1; 1<<b; ~i; -u::int; 5.5e0%f; 1e20%3; pow(b,-1); pow(2,40); pow(NULL,2); abs(NULL)
round(i*17,-1); round(f*111,-1); round(f/3,b::int); round(m+0e0,b::int); round(f,NULL); trunc(m*100,-1); log(b)
round_even(m,1); even(f); signbit(f); gamma(b); lgamma(b); factorial(b::int); gcd(i,b*2); lcm(i,b); sinh(f)
isnan(f); isinf(f); isfinite(d); fmod(f,2); fdiv(f,2); add(i,b); NULL%NULL; NULL//2; -NULL; i&NULL
f IN (2.5,7); m IN (1.251,-2.5); b IN (2.5,3,NULL); ts IN ('2020-02-29','2021-01-01'); u IN (300,1)
"""
CASTS = """
' 1 '::int; ' 1.5'::double; 'true'::bool; 'F'::bool; TRY_CAST(s AS bool); k::decimal; l::text; n::text
'2020-01-02 03:04:05'::date; ' 2020-1-2 '::date; '2020-01-02'::timestamp; TRY_CAST(s AS date)
'2020-01-02T03:04'::timestamp; '1 day'::interval; '[1, NULL, 3]'::int[]; '[a, ''b,c'']'::text[]
'[[1],[]]'::int[][]; TRY_CAST('[1,x]' AS int[]); (ts-d::timestamp)::text; INTERVAL '14 months'::text
INTERVAL '-1 day 2.5 hours'::text; st::STRUCT(x TEXT, y TEXT); (1,'a')::STRUCT(p INT, q TEXT)
MAP {1:'a'}::text; ['1',' 2']::int[]; TRY_CAST(s AS interval); TRY_CAST(c AS int)
"""
TEXT = r"""
s LIKE p; s ILIKE p; s LIKE NULL; NULL LIKE 'a'; 'a%' LIKE 'a!%' ESCAPE '!'; s LIKE p ESCAPE 'A'
c LIKE 't%'; s GLOB '[A-C]?*'; s GLOB '[!A]*'; upper(c); length(c); upper(NULL); length(l); s[2]; s[-1]
s[2:3]; s[-3:]; s[9]; substr(s,2,NULL); substr(NULL,1); left(s,NULL); left(s,b); lpad(s,9,'ab')
rpad(s,b::int*4,p); lpad(s,-1,'x'); ltrim(s,NULL); trim(s,p); replace(s,'b',NULL); replace(s,left(p,1),'$')
translate(s,'Abx','12'); translate(s,p,'z'); strpos(s,'é'); strpos(s,' '); instr(s,''); contains(s,'b')
concat_ws(p,s,i,'z'); concat_ws(NULL,s); split_part(s,',',b); split_part(s,NULL,1); split(s,NULL)
ascii(s); unicode(''); strip_accents(s); repeat(l,2); length_grapheme(s); prefix(s,'A'); md5(s); sha1(s)
sha256(s); hex(i); hex(s); bin(b); to_base(b*20,36,3); base64(encode(s)); decode(from_base64('QQ=='))
unhex('A41'); url_encode(s); url_decode('a%20b%'); format_bytes(b*1000); format_bytes(b)
formatReadableDecimalSize(b*1000000); printf('%05d %x %e',i,b,f); format('{:>6}|{{}}',s)
levenshtein(p,'A%b'); damerau_levenshtein('ca','abc'); hamming(unit[:4],'yeah'); jaccard('abc',p)
jaro_similarity('dwayne','duane'); jaro_winkler_similarity('dixon','dicksonx'); jaro_similarity('',p)
regexp_full_match(s,'A.*'); regexp_extract_all(s,'([A-z])[b,]',1); regexp_extract_all(p,'.')
regexp_extract(s,'(A)(b)',['u','v']); regexp_replace(s,'b','$1\\'); regexp_replace(s,'a',p,'i')
regexp_replace(s,'.','',  'gl'); regexp_split_to_array(s,'[ ,]'); regexp_matches(s,left(p,1))
"""
TIMES = """
d + INTERVAL '1 hour'; ts + INTERVAL (b) DAY; ts + b * INTERVAL '1 month'; ts - INTERVAL (i) YEAR
ts + INTERVAL '1 year 2 mons -3 days 04:05:06'; ts + INTERVAL '1.5 months'; ts + -INTERVAL '1 month'
ts + (INTERVAL '1 month' + INTERVAL '1 hour'); ts + INTERVAL '1 day' / 4; ts + to_months(b); to_hours(b)
ts + '1 month'::interval; ts + (b || ' days')::interval; ts::time + INTERVAL '14 hours'; d + ts::time
d + (ts - d::timestamp); d + NULL::int; ts + INTERVAL (NULL) DAY; INTERVAL '1 day ago'; INTERVAL (b) HOUR
INTERVAL '200000 days'; ts - d::timestamp < INTERVAL '-1 year'; INTERVAL '1 month' = INTERVAL '30 days'
date_add(ts, INTERVAL 1 MONTH); date_part(unit,d); date_trunc(unit,ts); date_diff(unit,ts,d); hour(d)
date_part(['year','day'],d); year(NULL::date); date_part(NULL::text,d); epoch(d); epoch_ms(ts); epoch_ms(b)
epoch_us(d); millisecond(ts); microsecond(ts); yearweek(d); isodow(d); era(d); julian(d); dayname(d)
monthname(ts); last_day(ts); days_in_month(d); day(ts - d::timestamp); hour(ts - d::timestamp)
epoch(ts - d::timestamp); year(INTERVAL '14 months'); epoch(INTERVAL '14 months'); age(d,ts)::text
age(ts,d)::text; year(age(d,ts)); date_trunc('decade',ts); date_trunc('isoyear',ts); date_sub('month',ts,d)
date_sub('day',ts,d); date_sub('year',d,ts); date_diff('decade',ts,d); time_bucket(INTERVAL '15 min',ts)
time_bucket(INTERVAL '2 weeks',d); time_bucket(INTERVAL '5 months',d); make_time(b,2,3.5); make_date(i)
time_bucket(INTERVAL '1 day',ts,INTERVAL '2 hours'); time_bucket(INTERVAL '3 days',d,DATE '2020-01-01')
make_timestamp(2020,b,1,2,3,4.5); strftime('%d',d); strftime(d,NULL)
strptime('1/2/2020',['%Y-%m-%d','%d/%m/%Y']); strptime('2020-01-02 03:04:05.25','%Y-%m-%d %H:%M:%S.%f')
ts + (b || ' months')::interval; ts + (b || ' days 3 hours')::interval; ts - (ts - d::timestamp)
ts + (b || ' ' || 'hour' || unit[:0])::interval; (ts - d::timestamp) + ts
range(d, d + 3, INTERVAL 1 DAY); generate_series(d, DATE '2024-04-01', INTERVAL '1 month')
generate_series(ts, ts - INTERVAL 2 HOUR, INTERVAL '-1 hour'); range(b,0,-1); range(NULL)
"""
NESTED = """
l||l; l||NULL; l[2:]; l[-2:-1]; l[b:1]; l[0:9]; l[NULL]; l[i:]; list_slice(l,1,3,2); l[3:1:-1]; [i,b]
l < [3,b]; l >= [3,1,1]; [b] > [2,0]; [b] <= [2]; {'p':b,'q':1} < {'p':2,'q':b}
list_concat(l,NULL,[9]); list_append(l,b); list_prepend(NULL,l); list_append([],1); list_contains(n,2)
list_contains(n,NULL); list_contains(l,1.0e0); list_contains([d],'2024-01-31'); contains(l,1); l @> [1]
l <@ [1,3]; l && n; list_has_all(n,[]); list_sort(list_intersect(l,n)); list_position(n,2); list_unique(n)
list_position(n,NULL); list_sort(list_distinct(n)); list_sort(n); list_sort(n,'DESC','NULLS FIRST')
list_reverse_sort(l); list_grade_up(l); list_select(l,[2,9]); list_where([1,2],[false,true]); list_sum(n)
list_resize(l,4); list_resize(l,b,0); flatten([l,n]); array_pop_back(l); array_pop_front(l); list_avg(n)
list_median(n); list_product(n); list_string_agg(n); list_mode(l); list_var_pop(n); list_any_value(n)
list_aggregate(n,'max'); list_count(n); list_first(n); list_last(l); list_distance([b,1],[0,5]); len([])
list_cosine_similarity([b,1],[1,2]); list_transform(list_zip(l,n), lambda z: [z[1],z[2]]); [][1]
list_transform(l, lambda x, y: x*y); list_transform(l, lambda x: b); list_transform(NULL, lambda x: x)
list_transform(l, lambda x: list_transform(n, lambda y: x+y+b)); list_filter(n, lambda x: x<b)
list_transform([st], lambda r: r.x); list_transform([], lambda x: 1); [x*2 FOR x IN l IF x>1]
list_filter(n, lambda x, y: y>1); list_reduce([1,b,3], lambda x, y: x*10+y)
list_reduce(l, lambda x, y, z: x+y*z+b, 100); list_reduce(['a',s], lambda x, y: x||y)
st.X; st['y']; struct_extract(st,'x'); struct_pack(b, z := i); struct_insert({'x':i}, z := b)
struct_update({'x':1,'y':s}, x := b); struct_concat({'a':i},{'z':b}); struct_keys(st)
map([b,9],[s,'z']); MAP {'a':b}['a']; MAP {'a':b}['q']; map_keys(MAP {b:1}); map_values(MAP {1:i})
map_entries(MAP {1:b}); map_extract(MAP {3:s},b); map_contains(MAP {3:1},b); cardinality(MAP {1:2})
map_concat(MAP {2:'x',5:'y'},MAP {b::int:'z'}); map_from_entries([(b,s)]); map(); map(NULL,NULL)
"""
JSON = """
json_extract(j,'$.a.b[1]'); json_extract(j,'z'); json_extract(j,'$.a.b[*]'); json_extract(j,'/a/b/0')
json_extract(j,0); json_extract(j,'$.a.b[#-1]'); json_extract_string(j,'$."a".b[1]'); j->>'$.a.*'
json_extract_string(j,['a','q']); json_extract(j,NULL::text); json_keys(j); json_keys(j,'a'); json_type(j)
json_type(j,'$.a.b[0]'); json_array_length(j); json_array_length(j,'$.a.b'); json_valid(s); json_valid(j)
json_exists(j,'z'); json_value(j,'a'); json(' [ 1 ] '); to_json(st); to_json(n); to_json(s); json_array(i,s)
json_object('k',i,'l',l); from_json('{"a":"x","b":[2]}','{"a":"INT","b":["INT"]}')
"""


@pytest.fixture(scope="module")
def oracle():
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        connection.register("source", table(pl).to_arrow())
        connection.execute("CREATE TABLE t AS FROM source")
        yield connection


def comparable(value):
    if isinstance(value, float | Decimal):
        return float(f"{value:.12g}")
    if isinstance(value, list):
        return [comparable(one) for one in value]
    if isinstance(value, dict):
        return {key: comparable(one) for key, one in value.items()}
    return dt.datetime.combine(value, dt.time()) if type(value) is dt.date else value


@pytest.mark.parametrize("expression", cases(NUMBERS + CASTS + TEXT + TIMES + NESTED + JSON))
def test_values(oracle, expression):
    expected = [row[0] for row in oracle.execute(f"SELECT {expression} FROM t").fetchall()]
    assert comparable(select(pl, expression).to_list()) == comparable(expected)

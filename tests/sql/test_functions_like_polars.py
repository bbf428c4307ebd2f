"""Scalar expressions that Polars accepts give its names, types and values."""

import polars
import pytest
from function_cases import cases, select

import frazil as pl

NUMBERS = """
i/2; i//2; i%3; i%0; i/0; f//2; f%2; g%2; i//f; i//0; m/3; m*m; m+1.5; f+1.5; g+1.5; i*1.5; m//1
m//0.5; m%1; 7%2.5; u//2; u%2; u+1; -i; -m; i&3; i|4; k&k; k xor k; k+1; NULL+1; l+1
abs(m); ceil(f); ceil(i); ceil(m); floor(m); round(f); round(m,1); round(m); round(f,1); round(g,1)
trunc(m,1); trunc(f); sign(f); sign(i); sign(m); sqrt(b); sqrt(g); sqrt(m); pow(b,2); pow(2,b)
pow(m,2); pow(f,2); pow(g,2); pow(2,0.5); exp(b); exp(g); ln(b); log(b,2); log2(b); log10(b)
log1p(b); cbrt(b); pi(); div(i,2); div(f,2); div(7.5,2); mod(i,3); atan2(b,f); atan2d(b,f); sind(b)
cosd(b); tand(b); cotd(b); asind(0.5); acosd(0.5); atand(b); degrees(b); radians(b); erf(f); erfc(f)
bit_and(i,3); bit_or(i,b); bit_count(i); bit_not(i); xor(i,1); random()>2
"""
CONDITIONS = """
i IN (1,NULL); i NOT IN (1,2); i IN (1.0,2); m IN (1.25,3); d IN ('2024-01-31','2020-01-01')
c IN ('tea','x'); i = ANY(l); coalesce(m,0); nullif(b,2); greatest(i,b); d > '2024-01-01'
"""
CASTS = """
f::int; m::int; 2.7::int; i::numeric; i::text; i::bool; s::blob; ts::date; d::timestamp(3)
d::timestamptz; ts::time; '2020-01-02'::date; '2020-01-02 03:04:05'::timestamp; '10:20'::time
'2020-01-02T03:04:05+01:00'::timestamp; '2020-01-02T03:04:05+01:00'::timestamptz; l::text[]
k::int; k::text; f::text; ts::text; f::decimal(5,0); TRY_CAST(s AS int); TIME '03:04:05'; d::int
typeof(m); typeof(l); typeof(st); typeof(NULL)
"""
TEXT = r"""
s||'x'; s||i; NULL||'a'; s LIKE 'A%'; s ILIKE 'a_%'; 'a\b' LIKE 'a\b'; s ~ 'A'; s ~* 'a'; s !~ 'A'
s ~~ 'A%'; s ^@ 'A'; s REGEXP 'A'; s RLIKE 'b'; length(s); octet_length(s); bit_length(s); chr(b+64)
concat(s,i); concat(NULL,NULL); concat_ws('-',s,i); ends_with(s,'c'); initcap(s); left(s,2)
left(s,-1); right(s,2); right(s,-1); lpad(s,7); lpad(s,3,'*'); rpad(s,b); ltrim(s); ltrim(s,'A')
trim(s); trim(BOTH 'A' FROM s); normalize(s,NFD); regexp_extract(s,'(\w)(\w)'); reverse(s)
regexp_extract(s,'(\w)(\w)',2); regexp_like(s,'a','i'); regexp_replace(s,'(\w)','<\1>')
regexp_replace(s,'\w','-','g'); regexp_substr(s,'\w'); regexp_substr(s,'(a)(b)',1,1,'i',2)
repeat(s,b); replace(s,' ','_'); replace(s,'','x'); split_part(s,',',2); split_part(s,',',-1)
split_part(s,',',0); string_to_array(s,','); string_to_array(s,''); position('b' IN p); substr(s,2)
substr(s,0,2); substr(s,-1,3); substr(s,-2); substr(s,b,b); substring(s FROM 2 FOR 1)
format('{}-{}',s,i); format('{1}{0}',s,i); format('{:.1f}',f); printf('%s-%d %.2f',s,i,f)
printf('%5s|%-4d|%%',s,i)
"""
TIMES = """
INTERVAL '1 day'; INTERVAL '1' DAY; INTERVAL 2 DAYS; INTERVAL '1d2h'; INTERVAL '1 hour, 30 minutes'
INTERVAL '1 week'*2; d + INTERVAL '1 month'; d - INTERVAL '30 days'; d + INTERVAL '1 day'*2
INTERVAL '1 day' + d; d+1; d-d; ts-ts; ts-d; ts + INTERVAL '1 year'; ts AT TIME ZONE 'Asia/Tokyo'
d::timestamptz AT TIME ZONE 'Asia/Tokyo'; EXTRACT(year FROM d); EXTRACT(dow FROM d)
EXTRACT(isodow FROM d); EXTRACT(doy FROM d); EXTRACT(week FROM d); EXTRACT(epoch FROM ts)
EXTRACT('month', d); EXTRACT(year, ts)
EXTRACT(second FROM ts); EXTRACT(millisecond FROM ts); EXTRACT(microsecond FROM ts)
EXTRACT(nanosecond FROM ts); EXTRACT(decade FROM d); EXTRACT(century FROM d); EXTRACT(time FROM ts)
EXTRACT(millennium FROM d); EXTRACT(isoyear FROM d); date_part('timezone',d::timestamptz)
date_part('hour',ts); year(d); dayofweek(d); dayofyear(d); second(ts); date_trunc('month',d)
date_trunc('hour',ts); date_trunc('week',ts); date_diff('day',d,ts); date_diff('hour',d,ts)
datediff('month',d,DATE '2024-03-01'); make_date(2020,b,1); make_date(i+2000,1,1); date('2020-01-02')
date('02/01/2020','%d/%m/%Y'); time('10:11:12'); time('10.11','%H.%M'); timestamp('2020','%Y')
timestamp('2020-01-02 03:04:05'); strftime(d,'%Y'); strptime('2020-01-02','%Y-%m-%d')
try_strptime(s,'%Y-%m-%d'); to_char(ts,'YYYY-MM-DD HH24:MI:SS'); to_char(d,'%Y'); to_timestamp(b)
to_char(ts,'Mon DD, YYYY Day HH12 AM MS US'); to_date('2020-01-02','YYYY-MM-DD'); to_timestamp(f)
to_timestamp('2020-01-02','YYYY-MM-DD'); to_timestamp('2020-01-02 03:04:05')
"""
NESTED = """
[1,2]; ARRAY[1.5,2]; ['a',NULL]; []; [[1],[2]]; l[1]; l[0]; l[-1]; st.x; st->'x'; st->>'x'; l->0
l->>0; l->-1; st #> '{x}'; st #>> '{x}'; j->'a'; j->>'a'; j->'z'; j->0; j->'$.a'; j #> '{a,b}'
j #>> '{a,b,1}'; j->'a'->'b'->1; json_extract_path(j,'a','b'); json_extract_path(st,'x'); {'a':1}
json_extract_path_text(j,'a','b','1'); array_length(l); array_length(l,1); cardinality(l)
array_contains(l,1); array_contains(n,NULL); array_get(l,b); array_lower(l); array_upper(l)
array_mean(l); array_sum(l); array_reverse(l); array_unique(l); array_to_string(n,'-'); range(3)
array_to_string(n,'-','n'); array_dot_product([1,2],[3,4]); list_transform(l, lambda x: x+i)
list_filter(l, lambda x: x>1); range(1,b); generate_series(1,3)
"""


@pytest.mark.parametrize("expression", cases(NUMBERS + CONDITIONS + CASTS + TEXT + TIMES + NESTED))
def test_name_type_and_values(expression):
    ours, theirs = select(pl, expression), select(polars, expression)
    assert (ours.name, str(ours.dtype)) == (theirs.name, str(theirs.dtype))
    expected = theirs.to_list()
    is_float = theirs.dtype.is_float()
    assert ours.to_list() == (pytest.approx(expected, nan_ok=True) if is_float else expected)

"""The expressions to compare.

`{pool}` is an argument from samples.POOLS or GROUPS, and `{a|b}` is each of them in turn. `{=pool}`
is each of the pool's values as a literal. `<<a|b>>` is each text in turn.
"""

GROUPS = {
    "integer": "tinyint|smallint|int|bigint",
    "number": "integer|float|double|decimal|wide|whole",
    "text": "string|char|varchar",
    "time": "date|timestamp|instant|time_text",
    "primitive": "boolean|number|text|binary|date|timestamp|instant|months|duration",
    "array": "ints|doubles|strings",
}

TYPES = (
    "boolean|tinyint|smallint|int|bigint|float|double|decimal(10,2)|decimal(38,18)|string|char(4)|"
    "varchar(4)|binary|date|timestamp|timestamp with local time zone"
)

SCALARS = (
    rf"""
CAST({{primitive|numeral|time_text}} AS <<{TYPES}>>)
<<boolean|tinyint|smallint|int|bigint|float|double|string|binary|date|timestamp>>({{numeral}})
"""
    + r"""
<<interval_year_month|interval_day_time>>({span_text|months|duration})
CAST({date|timestamp} AS string FORMAT '<<YYYY-MM-DD HH24:MI:SS.FF|Mon DY Q WW W D DDD>>')
CAST({date|timestamp} AS string FORMAT '<<IYYY-IW-ID HH12 AM|FMMONTH YY SSSSS FF3>>')
CAST({time_text} AS <<date|timestamp>> FORMAT '<<YYYY-MM-DD|YYYY-MM-DD HH24:MI:SS|FXYYYY-MM-DD>>')

{tinyint|int|bigint|float|double|decimal|wide} <<+|*|/|%>> {tinyint|bigint|float|decimal|whole}
{number|numeral} - {int|wide}
{wide|whole} <<+|*|/>> {wide}
{smallint|float|decimal|wide|numeral} <<+|*|/|%>> <<3|1.50>>
<<pmod|mod>>({tinyint|bigint|float|double|decimal}, {tinyint|int|wide})
{integer} <<DIV|&|^>> {tinyint|bigint}
{integer} | {int}
~{integer}
<<negative|positive>>({number|numeral|months|duration})
{date|timestamp|instant} <<+|->> {months|duration}
{date|timestamp} - {date|timestamp}
{date} <<+|->> {small}
{months} <<+|->> {months}
{duration} <<+|->> {duration}
{int|bigint|float|double|wide|numeral} <<=|<>> {bigint|float|double|decimal}
{text} <<=|<>> {text}
{time} <<=|<>> {date|timestamp}
{double} <<==|!=|<>|<=|>=|> |<=>>> {double}
{string} <<==|!=|<>|<=|>=|> |<=>>> {string}
{binary} < {binary}
{boolean} <<AND|OR|<|=>> {boolean}
{duration} < {duration}
is_not_distinct_from({int}, {small})
<<NOT|!>> {boolean}
{int|double|decimal|numeral} <<BETWEEN|NOT BETWEEN>> {small} AND {small}
{int|double|decimal|numeral} IN (1, 0, <<2.5|NULL>>)
{text} IN ('a', 'ab ', '')
{small} IN ({small}, {small})
{array}[{small}]
{map}[{piece}]

<<isnull|isnotnull>>({string|ints})
<<istrue|isfalse|isnottrue|isnotfalse>>({boolean})
if({boolean}, {int|float|decimal|char|date}, {bigint|wide|varchar})
CASE {small} WHEN {small} THEN 'a' WHEN 2 THEN {piece} END
CASE WHEN {boolean} THEN {int} WHEN {boolean} THEN {decimal} ELSE 0 END
<<coalesce|greatest|least>>({int|double|decimal|string}, {bigint|float|varchar})
<<nvl|greatest|least>>({date|timestamp}, {timestamp})
nullif({small}, {small})
nullif({double}, {double})
<<assert_true|enforce_constraint>>({boolean})
elt({small}, {piece}, {int|char})
field({piece}, {piece}, {piece})
field({small}, {small}, {int|bigint})
<<hash|murmur_hash>>({primitive|array|map|structs})
<<hash|murmur_hash>>({int}, {string})
typeof({decimal|char|map})

<<abs|ceil|floor|sign|round|bround>>({number|numeral})
<<ceiling|sqrt|cbrt|exp|ln|log|log2|log10|degrees|radians>>({double|wide})
<<sin|cos|tan|asin|acos|atan|sinh|cosh|tanh>>({double})
<<round|bround|trunc>>({tinyint|bigint|float|double|decimal|wide}, <<0|1|2|-1|-3|20>>)
round({int|double|decimal}, {small})
trunc({number})
<<power|log>>({double|decimal}, {double|small})
pow({int}, {small})
<<e|pi>>()
<<sqrt|exp|hex|bin|chr|space>>(<<NULL|true|'12'|2.5|DATE '2024-02-09'>>)
<<factorial|length|upper|md5|year|to_date>>(<<NULL|true|'12'|2.5|DATE '2024-02-09'>>)
<<concat|pmod|power|nvl>>(<<{small}, NULL|NULL, {small}>>)
<<greatest|array|datediff|substr|round|instr>>(<<{small}, NULL|NULL, {small}>>)
factorial({small|tinyint})
<<shiftleft|shiftright|shiftrightunsigned>>({integer}, {small})
width_bucket({int|double|decimal}, {small}, {small}, <<1|7>>)

<<length|character_length|octet_length|upper|lower|initcap|reverse|trim|ltrim|rtrim|ascii|quote>>({text|int})
<<char_length|ucase|lcase>>({string})
<<length|character_length|octet_length|base64|hex|md5|sha1|crc32>>({binary})
<<md5|sha|crc32|hex|mask_hash>>({text})
sha2({string|binary}, <<0|224|256|384|512|1>>)
<<trim|ltrim|rtrim>>({string}, {piece})
concat({text|binary|double|date|boolean}, {string|char|varchar})
<<concat|CONCAT>>({binary}, {binary})
concat_ws({piece}, {string|char|strings}, {piece})
concat_ws({piece}, <<array('a', NULL)|array(NULL)|array(), 'a'|NULL, 'a'>>)
<<substr|substring|mid>>({string}, {small})
substr({string|char|binary}, {small|int}, {small|int})
substring_index({string}, {piece}, {small})
<<instr|find_in_set|levenshtein|locate|position>>({string|char}, {string})
locate({piece}, {string}, {small})
<<lpad|rpad>>({string|char}, {small}, {piece})
repeat({piece|char}, {small})
space({small})
<<replace|translate>>({string}, {piece}, {piece})
soundex({name|string})
format_number({int|bigint|float|double|wide}, {small})
format_number({bigint|double|decimal}, '<<#,##0.00|0.0%|#.##|000|0.00E0|$#;(#)>>')
printf('<<%s|%d|%,12d|%x|%-+8d|%o>>', {tinyint|bigint})
printf('<<%s|%f|%.2f|%e|%g|%,012.1f>>', {float|double|decimal})
printf('<<%c|%b|%h|%(d|%#x|% d|%%%n%1$s|%2$s|%q>>', {small})
printf('<<%a|%E|%.0f|%#.0f|%(,.3f|%10.3g>>', {measure|wide})
printf('<<%s|%6.2s|%S|%b|%d>>', {string|char|boolean|date})
<<bin|hex|chr>>({int|bigint})
chr({double})
conv({code|bigint}, {radix}, {radix})
<<unhex|unbase64>>({code})
encode({string}, '<<UTF-8|US-ASCII|ISO-8859-1|UTF-16|UTF-16LE|UTF-16BE>>')
decode({binary}, '<<UTF-8|US-ASCII|ISO-8859-1|UTF-16|UTF-16LE|UTF-16BE>>')
aes_encrypt({string|binary}, '<<0123456789abcdef|short>>')
aes_decrypt(aes_encrypt({string}, '0123456789abcdef'), '0123456789abcdef')
aes_decrypt({binary}, '0123456789abcdef')
deserialize({piece}, '<<json-0.2|gzip(json-2.0)>>')
deserialize('H4sIAAAAAAACA6uuBQBDv6ajAgAAAA==', 'gzip(json-2.0)')
split_map_privs('<<1 0 0 0 0 0 0 0 0 0|0 1 1 0 1 0 0 1 1 1>>')
<<mask|mask_first_n|mask_last_n>>({text|tinyint|int|bigint|date|double})
<<mask_show_first_n|mask_show_last_n>>({text|tinyint|int|bigint|date|double})
<<mask_first_n|mask_last_n>>({string|bigint}, <<0|2|-1>>, 'U', 'l', '#', '*', 7)
<<mask_show_first_n|mask_show_last_n>>({string|bigint}, <<0|2|-1>>, 'U', 'l', '#', '*', 7)
mask({date}, -1, -1, -1, -1, -1, <<-1|31>>, <<-1|1>>, <<-1|100>>)

{string|char} LIKE {like}
{string} LIKE {=like}
{string} LIKE <<ANY|ALL>> ('a%', <<'%b'|NULL>>)
{string} <<RLIKE|REGEXP>> {regex}
regexp_extract({string}, {=regex}<<|, 0|, 2>>)
regexp_replace({string}, {regex}, {replacement})
{string} RLIKE '<<(|[a|*|a{2,1}|a{,2}|\\y|\\>>'
split({string}, {=regex})
regexp_replace({string|name}, {dialect}, '<$0>')
str_to_map({string}<<|, ' ', 'a'|, ',', ''>>)
sentences(<<'Hi there! How are you? Fine.'|'It costs $5, or .5 of 10.0. Yes'|{name}|{string}>>)
get_json_object({json}, {json_path})
json_read({json}, <<'struct<a:string,b:string>'|'map<string,double>'|'array<int>'>>)
json_read({leaf}, <<'array<boolean>'|'array<tinyint>'|'array<int>'|'array<bigint>'>>)
json_read({leaf}, <<'array<float>'|'array<double>'|'array<string>'>>)
json_read({leaf}, <<'array<decimal(5,2)>'|'array<char(3)>'|'array<date>'>>)
parse_url({url}, {url_part})
parse_url({url}, 'QUERY', '<<k|j>>')
<<xpath|xpath_string|xpath_boolean|xpath_short>>({xml}, {xpath})
<<xpath_int|xpath_long|xpath_float|xpath_double|xpath_number>>({xml}, {xpath})

<<year|quarter|month|day|dayofweek|weekofyear|hour>>({time})
<<minute|second|to_date|last_day|unix_timestamp>>({time})
<<dayofmonth|to_unix_timestamp|to_epoch_milli|datetime_legacy_hybrid_calendar>>({date|timestamp})
<<year|month>>({months})
<<day|hour|minute|second>>({duration})
<<floor_year|floor_quarter|floor_month|floor_week|floor_day|floor_hour|floor_minute|floor_second>>({timestamp|instant})
<<date_add|date_sub|add_months>>({time}, {small})
add_months({timestamp}, {small}, 'yyyy-MM-dd HH:mm')
<<datediff|months_between>>({time}, {date|timestamp})
months_between({timestamp}, {timestamp}, false)
next_day({time}, {weekday})
trunc({time}, '<<MM|Q|YEAR|DD>>')
date_format({timestamp}, {=date_pattern})
date_format({time}, 'yyyy-MM-dd HH:mm:ss.SSS')
from_unixtime({epoch|int})
from_unixtime({epoch}, {=date_pattern})
unix_timestamp({time_text}, {=date_pattern})
unix_timestamp({spelled_time}, {=spelling})
<<from_utc_timestamp|to_utc_timestamp>>({timestamp|time_text|int|measure}, {zone})
tumbling_window({timestamp}, INTERVAL '<<1|7>>' HOUR<<|, TIMESTAMP '2000-01-01 00:30:00'>>)
unix_timestamp(string({timestamp}), '<<yyyy-MM-dd HH:mm:ss.SSS|yyyy-MM-dd HH:mm:ss.n|y-M-d H:m:s>>')
INTERVAL ({small}) <<YEAR|MONTH|DAY|HOUR|MINUTE|SECOND>>

array({int|char|decimal}, {double|varchar|wide})
map({piece}, {small}, {piece}, {small})
struct({small}, {piece})
named_struct('n', {small}, 's', {ints})
create_union(<<0|1>>, {small}, {piece})
extract_union(create_union(1, {small}, {piece})<<|, 0|, 1>>)
<<size|sort_array|array_distinct|array_min|array_max>>({array})
<<size|map_keys|map_values>>({map})
<<array_contains|array_remove>>(<<{ints}, {small}|{strings}, {piece}|{doubles}, {double}>>)
array_union(<<{ints}, {ints}|{strings}, {strings}|{doubles}, {doubles}>>)
<<array_except|array_intersect>>(<<{ints}, {ints}|{strings}, {strings}|{doubles}, {doubles}>>)
array_slice({ints}, {small}, {small})
array_join({array}, {piece}<<|, '?'>>)
sort_array_by({structs}, <<'n'|'s', 'DESC'|'n', 's'>>)
"""
)

AGGREGATES = """
<<min|max|count|collect_list|collect_set>>({int|double|wide|string|char|date|boolean})
<<sum|avg>>({number|numeral})
<<min|max>>({float|binary|timestamp|ints})
<<sum|avg|variance>>({timestamp})
<<std|stddev|stddev_pop|stddev_samp|variance|var_pop|var_samp>>({measure|decimal})
<<corr|covar_pop|covar_samp|regr_slope|regr_intercept|regr_r2|regr_count>>({measure}, {small})
<<regr_avgx|regr_avgy|regr_sxx|regr_sxy|regr_syy>>({measure|decimal}, {small})
<<percentile|percentile_approx>>({small|int}, <<0.0|0.3|0.9|1.0|array(0.25, 0.5)>>)
percentile_approx({measure}, 0.5, 3)
<<percentile_cont|percentile_disc>>(<<0.0|0.3|0.5|1.0>>) WITHIN GROUP (ORDER BY {small|measure})
histogram_numeric({measure|small}, 20)
ngrams({strings}, <<1|2>>, 9)
context_ngrams({strings}, array('é', CAST(NULL AS string)), 3)
"""

# With the number of columns that each gives.
TABLES = {
    "explode({array|structs})": 1,
    "explode({map})": 2,
    "posexplode({array})": 2,
    "inline({structs})": 2,
    "stack(2, {small}, {piece}, {small})": 2,
    "replicate_rows(bigint({small}), {piece})": 2,
    "json_tuple({json}, 'a', 'b')": 2,
    "parse_url_tuple({url}, 'HOST', 'FILE', 'QUERY:k', 'x')": 4,
}

# Functions that a call above reaches by syntax, and the text that shows it.
SYNTAX = {
    "cast_format": " FORMAT ",
    "index": "[",
    "internal_interval": "INTERVAL (",
    "likeall": "LIKE ALL",
    "likeany": "LIKE ANY",
}

NOT_COMPARED = {
    "Random": "rand uuid",
    "The clock": "current_date current_timestamp",
    "The session or the machine": "current_catalog current_database current_schema current_user "
    "current_groups logged_in_user version buildversion in_file",
    "Hive 4.0 has no such class": "bit_and bit_or bit_xor bool_and bool_or",
    "An estimate from Skep's own hash": "approx_distinct",
    "Skep runs Hive's class": "reflect reflect2 java_method",
    "Only a query plan can call the class": "grouping sq_count_check row_number rank dense_rank "
    "percent_rank cume_dist ntile lag lead first_value last_value",
}

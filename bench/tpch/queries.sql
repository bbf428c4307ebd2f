-- The 22 queries for DuckDB, in order, with the specification's validation parameters.

-- q1
select l_returnflag, l_linestatus,
  sum(l_quantity) as sum_qty,
  sum(l_extendedprice) as sum_base_price,
  sum(l_extendedprice * (1 - l_discount)) as sum_disc_price,
  sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)) as sum_charge,
  avg(l_quantity) as avg_qty,
  avg(l_extendedprice) as avg_price,
  avg(l_discount) as avg_disc,
  count(*) as count_order
from lineitem
where l_shipdate <= date '1998-09-02'
group by all
order by l_returnflag, l_linestatus;

-- q2
select s_acctbal, s_name, n_name, p_partkey, p_mfgr, s_address, s_phone, s_comment
from part
join partsupp on ps_partkey = p_partkey
join supplier on s_suppkey = ps_suppkey
join nation on n_nationkey = s_nationkey
join region on r_regionkey = n_regionkey
where p_size = 15 and p_type like '%BRASS' and r_name = 'EUROPE'
qualify ps_supplycost = min(ps_supplycost) over (partition by p_partkey)
order by s_acctbal desc, n_name, s_name, p_partkey
limit 100;

-- q3
select l_orderkey, sum(l_extendedprice * (1 - l_discount)) as revenue, o_orderdate, o_shippriority
from customer
join orders on o_custkey = c_custkey
join lineitem on l_orderkey = o_orderkey
where c_mktsegment = 'BUILDING'
  and o_orderdate < date '1995-03-15' and l_shipdate > date '1995-03-15'
group by all
order by revenue desc, o_orderdate
limit 10;

-- q4
select o_orderpriority, count(*) as order_count
from orders
where o_orderdate >= date '1993-07-01' and o_orderdate < date '1993-10-01'
  and exists (from lineitem where l_orderkey = o_orderkey and l_commitdate < l_receiptdate)
group by all
order by o_orderpriority;

-- q5
select n_name, sum(l_extendedprice * (1 - l_discount)) as revenue
from region
join nation on n_regionkey = r_regionkey
join customer on c_nationkey = n_nationkey
join orders on o_custkey = c_custkey
join lineitem on l_orderkey = o_orderkey
join supplier on s_suppkey = l_suppkey and s_nationkey = c_nationkey
where r_name = 'ASIA' and o_orderdate >= date '1994-01-01' and o_orderdate < date '1995-01-01'
group by all
order by revenue desc;

-- q6
select sum(l_extendedprice * l_discount) as revenue
from lineitem
where l_shipdate >= date '1994-01-01' and l_shipdate < date '1995-01-01'
  and l_discount between 0.05 and 0.07 and l_quantity < 24;

-- q7
select seller.n_name as supp_nation, buyer.n_name as cust_nation, year(l_shipdate) as l_year,
  sum(l_extendedprice * (1 - l_discount)) as revenue
from lineitem
join supplier on s_suppkey = l_suppkey
join orders on o_orderkey = l_orderkey
join customer on c_custkey = o_custkey
join nation seller on seller.n_nationkey = s_nationkey
join nation buyer on buyer.n_nationkey = c_nationkey
where l_shipdate between date '1995-01-01' and date '1996-12-31'
  and (seller.n_name = 'FRANCE' and buyer.n_name = 'GERMANY'
    or seller.n_name = 'GERMANY' and buyer.n_name = 'FRANCE')
group by all
order by supp_nation, cust_nation, l_year;

-- q8
select year(o_orderdate) as o_year,
  sum(if(seller.n_name = 'BRAZIL', l_extendedprice * (1 - l_discount), 0))
    / sum(l_extendedprice * (1 - l_discount)) as mkt_share
from part
join lineitem on l_partkey = p_partkey
join orders on o_orderkey = l_orderkey
join customer on c_custkey = o_custkey
join nation buyer on buyer.n_nationkey = c_nationkey
join region on r_regionkey = buyer.n_regionkey
join supplier on s_suppkey = l_suppkey
join nation seller on seller.n_nationkey = s_nationkey
where p_type = 'ECONOMY ANODIZED STEEL' and r_name = 'AMERICA'
  and o_orderdate between date '1995-01-01' and date '1996-12-31'
group by all
order by o_year;

-- q9
select n_name as nation, year(o_orderdate) as o_year,
  sum(l_extendedprice * (1 - l_discount) - ps_supplycost * l_quantity) as sum_profit
from part
join lineitem on l_partkey = p_partkey
join partsupp on ps_partkey = l_partkey and ps_suppkey = l_suppkey
join supplier on s_suppkey = l_suppkey
join nation on n_nationkey = s_nationkey
join orders on o_orderkey = l_orderkey
where p_name like '%green%'
group by all
order by nation, o_year desc;

-- q10
select c_custkey, c_name, sum(l_extendedprice * (1 - l_discount)) as revenue,
  c_acctbal, n_name, c_address, c_phone, c_comment
from orders
join lineitem on l_orderkey = o_orderkey
join customer on c_custkey = o_custkey
join nation on n_nationkey = c_nationkey
where o_orderdate >= date '1993-10-01' and o_orderdate < date '1994-01-01' and l_returnflag = 'R'
group by all
order by revenue desc
limit 20;

-- q11
select ps_partkey, sum(ps_supplycost * ps_availqty) as value
from partsupp
join supplier on s_suppkey = ps_suppkey
join nation on n_nationkey = s_nationkey
where n_name = 'GERMANY'
group by ps_partkey
qualify value > sum(value) over () * (0.0001 / {scale})
order by value desc;

-- q12
select l_shipmode,
  count(*) filter (o_orderpriority in ('1-URGENT', '2-HIGH')) as high_line_count,
  count(*) filter (o_orderpriority not in ('1-URGENT', '2-HIGH')) as low_line_count
from lineitem
join orders on o_orderkey = l_orderkey
where l_shipmode in ('MAIL', 'SHIP') and l_commitdate < l_receiptdate and l_shipdate < l_commitdate
  and l_receiptdate >= date '1994-01-01' and l_receiptdate < date '1995-01-01'
group by all
order by l_shipmode;

-- q13
select c_count, count(*) as custdist
from (
  select count(o_orderkey) as c_count
  from customer
  left join orders on o_custkey = c_custkey and o_comment not like '%special%requests%'
  group by c_custkey
)
group by all
order by custdist desc, c_count desc;

-- q14
select 100 * sum(if(p_type like 'PROMO%', l_extendedprice * (1 - l_discount), 0))
  / sum(l_extendedprice * (1 - l_discount)) as promo_revenue
from lineitem
join part on p_partkey = l_partkey
where l_shipdate >= date '1995-09-01' and l_shipdate < date '1995-10-01';

-- q15
with revenue as materialized (
  select l_suppkey, sum(l_extendedprice * (1 - l_discount)) as total_revenue
  from lineitem
  where l_shipdate >= date '1996-01-01' and l_shipdate < date '1996-04-01'
  group by all
)
select s_suppkey, s_name, s_address, s_phone, total_revenue
from supplier
join revenue on l_suppkey = s_suppkey
where total_revenue = (select max(total_revenue) from revenue)
order by s_suppkey;

-- q16
select p_brand, p_type, p_size, count(distinct ps_suppkey) as supplier_cnt
from part
join partsupp on ps_partkey = p_partkey
where p_brand <> 'Brand#45' and p_type not like 'MEDIUM POLISHED%'
  and p_size in (49, 14, 23, 45, 19, 3, 36, 9)
  and ps_suppkey not in (select s_suppkey from supplier where s_comment like '%Customer%Complaints%')
group by all
order by supplier_cnt desc, p_brand, p_type, p_size;

-- q17
select coalesce(sum(l_extendedprice), 0) / 7 as avg_yearly
from (
  select l_extendedprice
  from part
  join lineitem on l_partkey = p_partkey
  where p_brand = 'Brand#23' and p_container = 'MED BOX'
  qualify l_quantity < 0.2 * avg(l_quantity) over (partition by p_partkey)
);

-- q18
select c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice, sum_quantity
from (
  select l_orderkey, sum(l_quantity) as sum_quantity
  from lineitem
  group by all
  having sum_quantity > 300
)
join orders on o_orderkey = l_orderkey
join customer on c_custkey = o_custkey
order by o_totalprice desc, o_orderdate
limit 100;

-- q19
select sum(l_extendedprice * (1 - l_discount)) as revenue
from lineitem
join part on p_partkey = l_partkey
where l_shipmode in ('AIR', 'AIR REG') and l_shipinstruct = 'DELIVER IN PERSON'
  and (p_brand = 'Brand#12' and p_container in ('SM CASE', 'SM BOX', 'SM PACK', 'SM PKG')
      and l_quantity between 1 and 11 and p_size between 1 and 5
    or p_brand = 'Brand#23' and p_container in ('MED BAG', 'MED BOX', 'MED PKG', 'MED PACK')
      and l_quantity between 10 and 20 and p_size between 1 and 10
    or p_brand = 'Brand#34' and p_container in ('LG CASE', 'LG BOX', 'LG PACK', 'LG PKG')
      and l_quantity between 20 and 30 and p_size between 1 and 15);

-- q20
select s_name, s_address
from supplier
join nation on n_nationkey = s_nationkey
where n_name = 'CANADA' and s_suppkey in (
  select ps_suppkey
  from partsupp
  where ps_partkey in (select p_partkey from part where p_name like 'forest%')
    and ps_availqty > (
      select 0.5 * sum(l_quantity)
      from lineitem
      where l_partkey = ps_partkey and l_suppkey = ps_suppkey
        and l_shipdate >= date '1994-01-01' and l_shipdate < date '1995-01-01'
    )
)
order by s_name;

-- q21
select s_name, count(*) as numwait
from lineitem own
join supplier on s_suppkey = l_suppkey
join nation on n_nationkey = s_nationkey
join orders on o_orderkey = l_orderkey
where n_name = 'SAUDI ARABIA' and o_orderstatus = 'F' and l_receiptdate > l_commitdate
  and exists (
    from lineitem other
    where other.l_orderkey = own.l_orderkey and other.l_suppkey <> own.l_suppkey
  )
  and not exists (
    from lineitem other
    where other.l_orderkey = own.l_orderkey and other.l_suppkey <> own.l_suppkey
      and other.l_receiptdate > other.l_commitdate
  )
group by all
order by numwait desc, s_name
limit 100;

-- q22
with candidates as (
  select c_custkey, c_acctbal, substring(c_phone, 1, 2) as cntrycode
  from customer
  where cntrycode in ('13', '31', '23', '29', '30', '18', '17')
)
select cntrycode, count(*) as numcust, sum(c_acctbal) as totacctbal
from candidates
where c_acctbal > (select avg(c_acctbal) from candidates where c_acctbal > 0)
  and not exists (from orders where o_custkey = c_custkey)
group by all
order by cntrycode;

{{ config(materialized='table', file_format='parquet') }}

select c.name, sum(p.amount) as total
from {{ ref('paid') }} p join {{ ref('customers') }} c on c.id = p.customer
group by c.name

{{ config(materialized='incremental', incremental_strategy='insert_overwrite', partition_by='day') }}

select count(*) as orders, day from {{ ref('paid') }}
{% if is_incremental() %} where day >= 'tue' {% endif %}
group by day

{{ config(materialized='incremental') }}

select id, amount from {{ ref('paid') }}
{% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}

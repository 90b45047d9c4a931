{{ config(materialized='incremental', incremental_strategy='merge', unique_key='customer',
          file_format='orc', tbl_properties={'transactional': 'true'}) }}

select customer, max(amount) as largest from {{ ref('paid') }} group by customer

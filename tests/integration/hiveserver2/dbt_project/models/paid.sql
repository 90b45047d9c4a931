{{ config(materialized='view') }}

select id, customer, amount, day from default.orders where amount > 0

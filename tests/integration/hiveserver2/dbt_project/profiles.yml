shop:
  target: test
  outputs:
    test:
      type: hive
      host: 127.0.0.1
      port: "{{ env_var('DBT_PORT') | int }}"
      schema: shop
      auth_type: ldap
      username: admin
      password: "{{ env_var('DBT_PASSWORD') }}"
      use_http_transport: true
      http_path: cliservice
      use_ssl: false
      threads: 2

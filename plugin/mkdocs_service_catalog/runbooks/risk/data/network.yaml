# HTTP, TLS and network clients. The format is described in shell.yaml.

# Which requests only read, besides those for a server's front page.
# Lists are regular expressions between spaces, and NAME is any one part of a path.
requests:
  # What may stand before a path: the name that a program is served under, and then the usual words.
  mounts: (/_?[a-z][a-z-]*)?(/(api|v\d+|-|_|q|internal|management|actuator|admin|sys))*
  # Wherever these stand, the request is not known to be harmless.
  acting_hosts: hook trigger lambda-url cloudfunctions pipedream hc-ping nosnch cronitor
  acting_words: >-
    /(delete|remove|purge|flush|reset|reload|restart|shutdown|quit|drain|kill|stop|start|trigger|(web)?hooks?|refresh)(/|\s|$)
    /(clear|invalidate|failover|promote|rollback|enable|disable|pause|resume|cancel|build|run|exec|set|update)(/|\s|$)
    \b(drop|delete|truncate|alter|insert|update|create|kill|system)[\s/]+[\w*]
  harmless:
    - paths: >-
        /_{0,2}(health|healthy|health[-_]?check|ready|readiness|live|liveness|alive|ping|status|version|info|metrics)(\.json)?
        /(healthz|readyz|livez|startupz|statusz|varz|versionz)(/(etcd|ping|log|ready|live))?
        /health(check)?/(live|ready|started|liveness|readiness) /actuator/(health|metrics)/NAME /actuator/prometheus
        /metrics/(cadvisor|resource|probes|slis) /stats(/(summary|prometheus))? /(nginx|stub)_status /server-status
        /debug/(vars|pprof/(heap|goroutine)) /robots\.txt /favicon\.ico /\.well-known/(openid-configuration|jwks\.json)
      parameters: verbose pretty full auto json format exclude debug filter standbyok
    # Prometheus, and what shares its API; Alertmanager
    - paths: >-
        /api/v1/(query|query_range|series|labels?|label/NAME/values|targets|rules|alerts|alertmanagers|metadata)
        /api/v1/status/(config|flags|runtimeinfo|buildinfo|tsdb|walreplay) /api/v2/(alerts(/groups)?|silences|receivers)
        /federate
      parameters: >-
        query time start end step since timeout limit direction match(\\?\[\\?\]|%5B%5D) state type metric filter active
        silenced inhibited receiver
    # Elasticsearch and OpenSearch
    - paths: >-
        /_cat(/NAME){0,2} /_cluster/(health(/NAME)?|state|stats|settings|pending_tasks|allocation/explain) /_tasks
        /_nodes(/NAME)?/(stats(/NAME)?|hot_threads) /_nodes /_snapshot/(_status|NAME/_all) /_ilm/(status|policy)
        (/NAME)?/_(search|count|mapping|settings|stats|recovery|aliases|ilm/explain)
      parameters: >-
        v h s q pretty human format bytes size sort level local detailed actions filter_path flat_settings include_defaults
        active_only health timeout wait_for_status expand_wildcards
    # Envoy, RabbitMQ, Kafka Connect, Consul, Vault and registries of images
    - paths: >-
        /(clusters|listeners|config_dump|server_info|certs) /api/(overview|nodes|queues(/%2[Ff](/NAME)?)?|health/checks/NAME)
        /connectors(/NAME/status)? /v1/(status/(leader|peers)|health/(service|node|state)/NAME|catalog/(services|nodes))
        /v1/sys/(seal-status|leader) /v2/(_catalog|NAME(/NAME)?/tags/list)
      parameters: format pretty expand passing columns

programs:
  commands:
    curl:
      risk: read
      strict: true
      values: >-
        -X --request -H --header -u --user -m --max-time --connect-timeout -w --write-out -A --user-agent -e -b --cookie
        --cacert --cert --key -E --resolve --connect-to --retry --retry-delay --max-redirs -x --proxy --noproxy -r
        --range -d --data --data-raw --data-binary --data-urlencode --json -F --form -T --upload-file --oauth2-bearer
      flags: >-
        -s -S -f -k -L -v -i -I -g -N -4 -6 -G --get --silent --show-error --fail --fail-with-body --insecure --location
        --verbose --include --head --compressed --http1.1 --http2 --http2-prior-knowledge --no-buffer --globoff
        --tlsv1.2 --tlsv1.3 --no-progress-meter --version
      code: --url
      writes: -o --output -D --dump-header -c --cookie-jar --trace --trace-ascii
      options:
        destructive: (-X|--request)=(?i:delete)
        change: (-X|--request)=(?i:post|put|patch|purge) -F --form -T --upload-file --json -O --remote-name
        unknown: >-
          (-X|--request)=(?!(GET|HEAD|OPTIONS)$).* (-w|--write-out)=(@|.*%output).*
          (-H|--header)=(?i:@|x-[\w-]*(method|ur[il])|[$<][^:]*$).*
      language: curl
      operands: &deletes {destructive: '.*/(_delete_by_query|delete_series)\b.*'}
    wget:
      risk: read
      strict: true
      values: -T -t --timeout --tries --header --user --password -U --method
      flags: -q -S --quiet --spider --server-response --no-check-certificate --no-verbose
      writes: -O --output-document -o --output-file
      language: wget
      options:
        destructive: --method=(?i:delete)
        change: --post-.* --body-.* --method=(?i:post|put|patch)
        unknown: --method=(?!(GET|HEAD)$).* --header=(?i:x-[\w-]*(method|ur[il])|[$<][^:]*$).*
      operands: *deletes
    http https xh xhs:
      risk: read
      strict: true
      values: -a --auth -A --auth-type --verify --cert --cert-key --timeout -p --print --pretty
      flags: -b -h -v -q -F -I -j --body --headers --verbose --quiet --follow --ignore-stdin --check-status --json
      writes: -o --output
      language: httpie
      options: {change: -d --download --raw}
      operands: *deletes
    grpcurl: {one_dash: true, flags: -plaintext -insecure -v, values: -H -d -cacert -cert -key -authority,
      strict: true, risk: read, operands: {unknown: '(?!\S+\s(list|describe|grpc\.health\.v1\.Health[/.]Check)(\s|$)).*'}}
    nc ncat: {strict: true, flags: -v -u -n -4 -6, values: -w, dry_run: -z}
    ip:
      one_dash: true
      flags: -4 -6 -s -br -o -j -c -d
      commands:
        a addr address r route l link n neigh rule:
          {risk: read, read: show list get, change: add set change replace, destructive: del delete flush}
    openssl:
      one_dash: true
      options: {change: -out -keyout -sess_out -keylogfile -msgfile -writerand -CAcreateserial -CAserial -new -newkey, unknown: -engine -provider.* -config --.*}
      commands: {s_client: {risk: read, language: socket}}
      read: x509 verify version crl dgst sha256 md5 rand base64 ciphers asn1parse rsa pkey req pkcs12

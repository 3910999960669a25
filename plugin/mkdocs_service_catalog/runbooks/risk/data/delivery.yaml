# What deploys, and what keeps the secrets for it. The format is described in shell.yaml.
programs:
  commands:
    argocd:
      values: --server --auth-token --config --argocd-context --kube-context --port-forward-namespace --grpc-web-root-path -H --header
      flags: --core --grpc-web --insecure --plaintext --port-forward
      dry_run: --help
      # A refresh can set off an automatic sync.
      options: {change: --refresh --hard-refresh}
      read: version
      change: login logout relogin
      commands:
        context ctx: {risk: read, operands: {change: .+}}
        app:
          read: get list diff history logs manifests wait resources get-resource
          change: set unset create edit patch patch-resource terminate-op add-source remove-source
          destructive: delete delete-resource confirm-deletion
          commands:
            sync rollback: {risk: change, options: {destructive: --prune --force --replace}}
            actions: {read: list, change: run}
        appset proj repo repocreds cluster cert gpg account:
          groups: role windows
          read: get list list-tokens get-user-info can-i
          change: >-
            create add add-* set edit remove-* allow-* deny-* enable-* disable-* update update-password rotate-auth
            generate-token create-token
          destructive: delete delete-token rm
    argo:
      values: -n --namespace --context
      read: list get logs watch wait version lint
      change: submit resubmit retry resume suspend stop terminate
      destructive: delete
      commands: {cron template: {read: list get, change: create suspend resume, destructive: delete}}
    helmfile:
      values: -e --environment -f --file -l --selector -n --namespace --kube-context
      # Even its diff runs hooks and updates repositories.
      read: version
      change: apply sync repos deps
      destructive: destroy delete
    terraform tofu: &terraform
      one_dash: true
      values: -chdir -var -var-file -target
      flags: -no-color -auto-approve
      dry_run: -help --help
      options: {change: '--?(out|generate-config-out|json-into)'}
      reads: -version -v
      read: plan show output validate version graph modules
      change: init import taint untaint refresh force-unlock get login logout test
      destructive: destroy
      commands:
        apply: {risk: change, options: {destructive: --?destroy --?replace}}
        fmt: {risk: change, flags: -recursive -diff, reads: -check}
        providers: {risk: read, read: schema, change: lock mirror}
        state: {read: list ls show pull, change: mv replace-provider, destructive: rm push}
        workspace: {read: list show, change: select new, destructive: delete}
    terragrunt:
      <<: *terraform
      groups: run-all run
      flags: -no-color -auto-approve --all --non-interactive --terragrunt-non-interactive
      # Its `graph` runs another command in every unit that depends on this one.
      read: plan show output validate version
      options: {change: '--?(out|out-dir|json-out-dir|generate-config-out|json-into) --.*(bootstrap|source-update)'}
    pulumi:
      values: -s --stack -C --cwd
      options: {change: --save-plan --import-file}
      read: preview whoami version about logs
      change: up refresh import cancel login
      destructive: destroy down
      commands:
        stack: {read: ls output history, change: select init import, destructive: rm}
        config: {risk: read, read: get, change: set rm}
        state: {change: unprotect rename, destructive: delete}
    gh:
      values: -R --repo
      dry_run: --help
      read: status search version
      reads: --version
      commands:
        api:
          risk: read
          language: github
          strict: true
          values: -X --method -H --header -q --jq -t --template --hostname -f -F --field --raw-field --input
          flags: --paginate --slurp -i --include --silent
          options:
            destructive: (-X|--method)=(?i:delete)
            change: (-X|--method)=(?i:post|put|patch) -f -F --field --raw-field --input
            unknown: (-X|--method)=(?!(GET|HEAD)$).*
        pr issue run workflow release repo secret variable auth cache label gist:
          read: list ls view status checks diff watch get
          change: >-
            create edit merge close reopen comment review ready checkout rerun cancel run enable disable download upload
            clone fork sync set login logout refresh switch revert
          destructive: delete delete-asset remove
    vault bao:
      one_dash: true
      values: -address -namespace -format -field -mount
      read: status list version
      change: write patch login unwrap
      destructive: delete
      commands:
        # Reading from most engines issues a credential and a lease.
        read:
          risk: read
          operands:
            change: .*/(creds|sts|issue|token|key)/.* sys/wrapping/.*
            unknown: (?!(secret|kv|sys)/|\S*/(data|metadata|roles?|config|certs?)(/|$)).*
        kv:
          read: get list
          change: put patch rollback undelete enable-versioning
          destructive: delete destroy
          commands: {metadata: {read: get, change: put patch, destructive: delete}}
        token lease: {read: lookup capabilities, change: create renew, destructive: revoke}
        secrets auth audit policy namespace: {read: list read lookup, change: enable tune move write create, destructive: disable delete}
        operator:
          read: members key-status
          change: unseal seal step-down rotate rekey init generate-root
          commands:
            raft:
              read: list-peers
              change: join
              destructive: remove-peer
              commands:
                autopilot: {read: state get-config, change: set-config}
                snapshot: {read: inspect, change: save, destructive: restore}
    consul:
      one_dash: true
      read: members info version monitor
      change: reload join leave force-leave
      commands:
        catalog: {read: services nodes datacenters}
        kv: {read: get export, change: put import, destructive: delete}
        snapshot: {read: inspect, change: save, destructive: restore}
        operator: {groups: raft, read: list-peers, destructive: remove-peer}
    nomad:
      one_dash: true
      read: status logs version
      change: run stop
      options: {destructive: -purge}
      commands:
        job alloc node server deployment:
          read: status logs history inspect members list
          change: run stop restart revert promote eligibility
          destructive: drain
    sops: {reads: -d --decrypt, read: decrypt, change: encrypt edit rotate updatekeys set, writes: --output,
      options: {change: -i --in-place -r --rotate --set}}

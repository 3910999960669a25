# Kubernetes. The format is described in shell.yaml.
programs:
  read: stern
  commands:
    kubectl oc:
      values: >-
        -n --namespace --context --cluster --user --kubeconfig -s --server --token --as --as-group --request-timeout -v
        --v --certificate-authority -o --output -l --selector --field-selector -c --container -f --filename -k
        --kustomize --timeout --grace-period --replicas --type -p --patch --image --from-literal --from-file --from
      flags: >-
        -A --all-namespaces --insecure-skip-tls-verify --all --force --overwrite --server-side --force-conflicts --prune
        -R --recursive --ignore-daemonsets --delete-emptydir-data --ignore-not-found -i -t -q --stdin --tty --quiet --rm
        --disable-eviction --now --wait --local --cascade --validate
      dry_run: --help
      options:
        change: --profile --profile-output --log-file --output-directory
        # It fetches whatever address it is given for a manifest.
        unknown: --enable-alpha-plugins --enable-exec --helm-command (-f|--filename)=https?://(?![^?#]*\.(ya?ml|json)$).*
      read: describe top events explain version api-resources api-versions cluster-info wait diff options help completion
        whoami status projects process tree neat
      change: edit cp login logout new-app new-project new-build start-build cancel-build import-image tag rollback idle
        rsync extract
      # A tunnel changes nothing itself, but it opens a way in and holds the terminal.
      unknown: port-forward proxy attach
      commands:
        get: {risk: read, language: kubernetes, code: --raw}
        logs: {risk: read, flags: -f -p}
        kustomize: {risk: read, writes: -o --output}
        create label annotate expose autoscale cordon uncordon: {risk: change, dry_run: --dry-run, options: {change: --raw}}
        set: {risk: change, dry_run: --dry-run, reads: --list}
        delete drain: {risk: destructive, dry_run: --dry-run, options: {change: --raw}}
        taint: &taint {risk: change, dry_run: --dry-run, operands: {destructive: '.*:NoExecute(?!-).*'}}
        apply replace: {risk: change, dry_run: --dry-run, options: {destructive: --force --prune, change: --raw}}
        patch: {risk: change, dry_run: --dry-run, options: {destructive: '(-p|--patch)=.*(replicas\W+(value\W+)?0+\b|finalizers).*'}}
        scale: {risk: change, dry_run: --dry-run, options: {destructive: --replicas=0+}}
        rollout: {read: status history, change: restart pause resume latest retry cancel, commands: {undo: {risk: change, dry_run: --dry-run}}}
        project ctx ns: {risk: read, flags: -c --current, operands: {change: .+}}
        rsh: {risk: read, runs: command, skip: 1, flags: -T}
        adm:
          read: top node-logs
          change: cordon uncordon must-gather inspect certificate
          destructive: prune
          commands:
            drain: {risk: destructive, dry_run: --dry-run}
            taint: *taint
            groups: {change: new add-users remove-users sync, destructive: prune}
            release: {commands: {info: {risk: read, options: {change: --changelog --bugs --rpmdb.*}}}}
            policy: {read: who-can, change: add-* remove-*}
            upgrade: {risk: read, strict: true, read: status, change: channel, options: {change: --to.* --clear}}
        policy: {read: who-can, change: add-* remove-*}
        secrets: {change: link unlink}
        krew: {read: list search info version, change: install upgrade update uninstall}
        argo:
          commands:
            rollouts:
              read: get list status lint version
              change: abort create pause promote restart retry set terminate undo
        auth: {read: can-i whoami, change: reconcile}
        certificate: {change: approve deny}
        plugin: {read: list}
        config: {read: view current-context get-*, change: use-context use set set-* unset rename-context, destructive: delete-*}
        exec: {risk: read, runs: after --, skip: 1}
        run debug: {risk: change, runs: after --, skip: 1}
        cnpg:
          read: status version
          change: promote restart reload backup fence fencing maintenance report certificate pgbench
          destructive: destroy
          commands:
            psql: {risk: read, runs: after -- psql, skip: 1, flags: --replica}
            logs: {risk: read, flags: -f, writes: -o --output}
            hibernate: {risk: change, read: status, change: on off}
    flux:
      values: -n --namespace --context --kubeconfig --timeout --cluster
      flags: -A --all-namespaces --verbose -s --silent
      dry_run: --help
      reads: -v --version
      read: get logs events check version stats tree trace export list help
      change: reconcile suspend resume bootstrap push pull tag
      destructive: delete
      commands:
        build diff: {read: kustomization ks}
        debug: {read: kustomization ks helmrelease hr}
        create install: {risk: change, dry_run: --export}
        uninstall: {risk: destructive, dry_run: --dry-run}
    helm:
      values: -n --namespace --kube-context --kubeconfig -f --values --set --set-string --version --timeout -o --output
      flags: >-
        --debug -A --all-namespaces --install -i --wait --wait-for-jobs --atomic --rollback-on-failure --cleanup-on-fail
        --reuse-values --reset-values --reset-then-reuse-values --create-namespace --force --force-replace
        --force-conflicts --no-hooks --skip-crds --devel --hide-secret --hide-notes --take-ownership --keep-history
        --ignore-not-found -g --generate-name --verify
      dry_run: --help
      options: {unknown: --post-renderer, change: --output-dir --dependency-update}
      read: list ls status history hist get show inspect search template lint version env verify help
      change: test pull fetch push package create registry mapkubeapis
      commands:
        install upgrade rollback:
          risk: change
          dry_run: --dry-run
          options: {destructive: '--force --force-replace --set=(.*[.,])?replica(s|Count)=0+(,.*)?'}
        uninstall delete del un: {risk: destructive, dry_run: --dry-run}
        repo dependency dep plugin: {read: list ls, change: add update up build install index remove rm uninstall}
        diff: {read: upgrade revision rollback release}
        secrets: {change: install upgrade encrypt edit}
    kustomize: {read: version, change: edit create, commands: {build: {risk: read, writes: -o --output, options: {unknown: --enable-.* --helm-command}}}}
    kubectx kubens: {risk: read, strict: true, flags: -c --current, operands: {change: .+}}
    cmctl: {values: -n --namespace, read: status inspect check version, change: renew approve deny create}
    istioctl:
      values: -n --namespace -i --istioNamespace --context -c --kubeconfig
      groups: x experimental
      read: version analyze proxy-status ps validate verify-install precheck describe remote-clusters
      change: install upgrade bug-report
      destructive: uninstall
      commands:
        proxy-config pc ztunnel-config zc: {risk: read, options: {change: --level -r --reset}}
        tag waypoint: {read: list status, change: set apply, destructive: remove delete}
    linkerd: {values: -n --namespace --context, groups: viz, read: check version stat top tap routes edges identity}
    cilium cilium-dbg:
      values: -n --namespace --context
      read: status version
      change: install upgrade
      destructive: uninstall
      commands:
        endpoint service identity node policy: {read: list get, destructive: delete}
        config: {read: view get, change: set delete}
    promtool: {read: query check test, options: {change: --junit}, commands: {tsdb: {read: list analyze}}}
    amtool:
      values: --alertmanager.url -o
      read: check-config
      commands:
        alert silence: {risk: read, read: query, change: add expire update import}
        config: {read: show routes}
    hubble: {read: observe status list version}
    velero:
      values: -n --namespace --kubecontext --kubeconfig
      read: version get describe
      change: install create debug
      destructive: uninstall delete
      commands:
        backup backups restore schedule backup-location snapshot-location repo plugin:
          {read: get describe logs, change: create download pause unpause set add, destructive: delete remove}
    kind: {read: get version, change: create load, destructive: delete}

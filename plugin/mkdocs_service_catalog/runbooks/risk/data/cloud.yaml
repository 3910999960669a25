# Cloud clients. The format is described in shell.yaml.
programs:
  commands:
    aws awslocal:
      values: >-
        --region --profile --endpoint-url --output --query --color --ca-bundle --cli-read-timeout --cli-connect-timeout
        --desired-count --desired-capacity --max-size --scaling-config --reserved-concurrent-executions
      flags: --no-cli-pager --no-paginate --no-verify-ssl --no-sign-request --debug
      dry_run: --help
      options:
        destructive: >-
          --(desired-count|desired-capacity|max-size|reserved-concurrent-executions)=0+
          --scaling-config=.*desiredSize\W+0+\b.*
      reads: --version
      commands:
        s3:
          read: ls presign
          change: mb website
          destructive: rm rb
          commands:
            cp: {risk: read, flags: --recursive, dry_run: --dryrun, operands: {change: '(?!s3://\S+\s-$).*'}}
            mv sync: {risk: change, flags: --recursive --delete, dry_run: --dryrun, options: {destructive: --delete}}
            rm: {risk: destructive, flags: --recursive, dry_run: --dryrun}
        configure: {read: list get list-profiles, change: set sso import}
        "*": &service
          read: >-
            describe-* list-* get-* head-* batch-get-* batch-describe-* admin-get-* admin-list-* lookup-* search-*
            filter-log-events tail start-live-tail start-query query scan wait help validate-template simulate-*-policy
            download-db-log-file-portion decode-authorization-message test-dns-answer get-token get-random-password
          # These hand out something new.
          unknown: >-
            get-*-token get-*credentials get-credentials-for-identity get-cluster-credentials-* get-tokens-* get-login*
            get-instance-access* get-compute-access get-*-upload-url get-*-embed-url get-*session-url start-session
            execute-* get-*-token-* get-dashboard-for-job-run get-buyer-dashboard
          change: >-
            create-* put-* update-* modify-* set-* start-* stop-* reboot-* attach-* detach-* tag-* untag-* enable-*
            disable-* send-* publish publish-* invoke run-* restore-* rotate-* add-* register-* associate-*
            disassociate-* authorize-* revoke-* change-* copy-* import-* failover-* deploy receive-message cancel-*
            suspend-* resume-* promote-* switchover-* reset-* replace-* restart-* retry-* redrive-* rollback-* continue-*
            increase-* decrease-* allocate-* request-* apply-* accept-* reject-* upload-* enter-* exit-* complete-*
            batch-write-* batch-put-* test-failover execute-change-set assume-role* subscribe unsubscribe login logout
            admin-create-* admin-set-* admin-disable-* admin-enable-* admin-reset-* admin-update-*
          destructive: >-
            delete-* terminate-* purge-* remove-* deregister-* batch-delete-* admin-delete-* release-*
            schedule-key-deletion
          commands:
            execute-command: {language: script, code: --command}
            # These take work from a queue, register or store something, or send a message.
            ? get-activity-task get-id get-open-id-token-for-developer-identity get-user-attribute-verification-code
              get-event-prediction get-sampling-targets get-scaling-configuration-recommendation
              get-latest-configuration get-deployable-patch-snapshot-for-instance
            : {risk: change}
            # These save to a file.
            ? get-object get-object-torrent get-object-annotation get-part get-job-output get-export get-sdk get-media
              get-clip get-media-for-fragment-list get-package-version-asset get-snapshot-block get-configuration
              get-hosted-configuration-version get-introspection-schema get-connection-function get-lineage-event
              get-glyphs get-sprites get-static-map get-style-descriptor get-tile get-map-glyphs get-map-sprites
              get-map-style-descriptor get-map-tile get-thing-shadow get-position-estimate get-resource-position
              get-work-unit-results get-query-result-stream describe-input-device-thumbnail get-image-frame
              get-image-set-metadata get-read-set get-reference get-code-binding-source get-raw-message-content
              get-game-session-log get-sol-function-package-content get-sol-function-package-descriptor
              get-sol-network-package-content get-sol-network-package-descriptor
            : {risk: change}
        cloudfront: {read: describe-* list-* get-* wait, change: create-* update-* publish-* tag-* untag-* associate-* copy-*,
          destructive: delete-*, commands: {get-function get-connection-function: {risk: change}}}
        ec2: {<<: *service, dry_run: --dry-run, options: {change: --no-dry-run}}
        # Its query can be an UNLOAD, which writes to S3.
        timestream-query: {read: describe-* list-*, change: create-* update-* cancel-*, destructive: delete-*}
        codeguruprofiler: {read: describe-* list-*}
    eksctl:
      values: --region -r --profile -p --cluster -N --nodes
      read: get version info
      change: create upgrade update enable set unset
      destructive: delete drain
      commands:
        scale: {risk: change, options: {destructive: (-N|--nodes)=0+}}
        utils: {read: describe-*, change: write-kubeconfig update-* associate-*}
    gcloud:
      values: >-
        --project --account --configuration --format --verbosity --impersonate-service-account --billing-project --zone
        --region --location --num-nodes --size --max-instances --scaling --command
      flags: -q --quiet --log-http
      dry_run: --help
      options:
        destructive: --(num-nodes|size|scaling)=0+ --delete-unmatched-destination-objects
        change: --out-file --output-file --attestation-file
        unknown: --flags-file
      reads: --version
      read: version help info
      change: init
      groups: alpha beta
      commands:
        "*":
          # A resource may be named like a verb, so only words that are known to be groups are passed over.
          groups: >-
            *s managed unmanaged rolling-action docker application-default os-login ssl big-query database profile
            project-info fleet hub policy firewall dns iam oauth workload-identity web tcp maintenance uptime config
            controller schema storage data os-inventory os-config shared-vpc sole-tenancy tpu-vm attached azure
            bare-metal vmware binauthz config-management mesh policycontroller transaction container networking
            connect-clusters hmac migration dry-run import-jobs restore-plans restore-channels
          read: >-
            list describe list-* describe-* get get-iam-policy get-health get-serial-port-output get-server-config
            get-value get-status get-ancestors get-ancestors-iam-policy get-named-ports get-effective-firewalls
            get-nat-mapping-info get-upgrade-info tail-serial-port-output read tail log wait wait-until access ls cat du
            search-all-* show search lookup test-iam-permissions get-guest-attributes stream-logs
          unknown: print-* connect connect-* execute-sql start-iap-tunnel proxy
          change: >-
            create create-* update update-* patch set set-* unset add add-* remove-* enable disable start start-* stop
            stop-* restart reset resize resume suspend pause deploy upgrade rollback failover switchover promote
            promote-* import export clone submit cancel run execute call publish pull ack seek attach-* detach-*
            get-credentials login activate activate-* revoke configure-docker cp mv rsync scp snapshot move replace
            recreate-instances abandon-instances undelete invalidate-* write migrate retry approve reject install
            drain restore modify-* reschedule-maintenance apply upload rename register unregister copy detach edit
            abort rotate revert perform-maintenance simulate-maintenance-event reset-* config-ssh dismiss import-*
            export-* clone-* copy-* resume-* suspend-* upsert-* apply-* alter-* restore-* revoke-* enable-* disable-*
            assign-* migrate-*
          destructive: delete delete-* bulk-delete batch-delete destroy purge rm remove restore-backup
          commands:
            # It may add a key to the project, whatever it runs.
            ssh: {language: script, code: --command, runs: after --, skip: 1}
            # Restoring overwrites the instance.
            backups: {groups: schedules, read: list describe, change: create update patch export, destructive: delete restore}
    gsutil:
      values: -o -h -u -i
      flags: -m -q -D
      read: ls cat du stat hash version
      change: cp mv mb compose rewrite setmeta
      destructive: rm rb
      commands:
        rsync: {risk: change, flags: -r -R -d -c, dry_run: -n, options: {destructive: -d}}
        acl defacl iam cors lifecycle versioning label logging web retention: {read: get, change: set ch}
    bq:
      values: --project_id --location --format
      read: ls show head version
      change: mk cp load extract update cancel insert
      destructive: rm truncate
      commands:
        query: {risk: read, language: sql, strict: true, values: -n --max_rows, flags: --use_legacy_sql --nouse_legacy_sql}
    az:
      values: --subscription -o --output --query --node-count -c --new-capacity --max-replicas --mode
      flags: --debug --verbose --only-show-errors
      dry_run: --help
      options:
        destructive: --(node-count|new-capacity|max-replicas)=0+ --mode=(?i:complete) --delete-destination
        change: --result-file
      reads: --version
      read: version
      change: login logout upgrade
      commands:
        rest:
          risk: read
          language: azure
          code: -u --url --uri
          values: -m --method -b --body --headers --resource
          strict: true
          writes: --output-file
          options:
            destructive: (-m|--method)=(?i:delete)
            change: (-m|--method)=(?i:post|put|patch)
            unknown: (-m|--method)=(?!(?i:get|head)$).*
        "*":
          groups: "* set-definition update-strategy delete-policy"
          read: >-
            show list show-* list-* exists wait tail what-if validate check-name check-name-availability
            get-instance-view get-upgrades get-versions get-boot-log get-default-policy get-member-groups
          unknown: get-access-token generate-sas exec ssh check-acr check-health browse
          change: >-
            create create-* update update-* set set-* add add-* remove-* start stop restart deallocate redeploy reapply
            resize scale upgrade rotate-* failover swap assign enable enable-* disable disable-* attach detach import
            export upload upload-* download download-* restore restore-* recover renew regenerate regenerate-* reset
            reset-* login get-credentials get-admin-kubeconfig deploy activate deactivate cancel move promote sync build
            force-reboot install-cli config-zip pause resume approve reject undelete migrate register unregister abort
            operation-abort revert unlock grant-access revoke-access perform-maintenance simulate-eviction run push
            reboot terminate rollback untag backup-now copy
          destructive: delete delete-* purge remove reimage flush clear
          commands:
            invoke: {language: script, code: -c --command --scripts}
            # Each of these is a verb in one place and a group in another.
            query logs: {risk: read, operands: {change: '(create|update|set)(\s.*)?', destructive: 'delete(\s.*)?'}}
        afd cdn: {groups: "*", read: show list, change: create update purge load start stop, destructive: delete}

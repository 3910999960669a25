# What is known about programs. Every file in this folder may add to `programs`; whatever is not listed is
# `unknown`. To extend it, add the program or subcommand and a line in tests/runbooks/everyday_commands.txt. Call
# something `read` only if none of its options writes or runs anything, or else list those or make the rule `strict`.
#
# Lists are words between spaces. `programs` is a rule whose subcommands are the programs. A rule has:
#   read, unknown, change, destructive   subcommands with that risk; `*` is a wildcard
#   commands   subcommands that have a rule of their own
#   risk       its own risk (default: unknown)
#   values     options that take a value (*)
#   flags      options that take none (*); an unlisted option before a subcommand makes the command unknown
#   attached   flags that take a value only when it is joined to them, as in `-psecret`
#   strict     any unlisted option makes it unknown
#   options    risk -> regular expressions for `--name` or `--name=value` that raise the risk (*)
#   operands   risk -> regular expressions for all operands, joined by spaces
#   writes     options whose value is a file that is written (*)
#   dry_run    options that make it a read, unless set to something like `none` or `false` (*); a subcommand
#              that does not honour one lists it under `flags`
#   reads      options that choose a mode which only reads, in place of `risk`; `options` still count
#   groups     words that may stand before the subcommand, at any depth; another word there makes it unknown at best
#   one_dash   long options have one dash (*)
#   any_case   subcommands ignore case (*)
#   runs       it runs another command: `command`, `joined` (into one line of shell) or `xargs`, after `skip`
#              operands; or `after --`, optionally with the program that gets those words
#   alone      the risk of such a wrapper when it is given no command (default: unknown)
#   language   how to read its code or operands: shell, script (shell in an option), sql, mongo, sed, awk, redis,
#              find, module, files, variables, socket (its input goes to a server), or the requests of curl, wget, httpie,
#              kubernetes, github or azure
#   code       options whose value is such code, or an address; without any, SQL is the operands after `skip`
# Subcommands inherit what is marked (*).

variables:
  # The only ones that may be set for one command, as in `TZ=UTC date`.
  harmless: >-
    LANG LC_\w+ TZ TERM NO_COLOR COLUMNS PG(HOST|PORT|USER|PASSWORD|DATABASE|SSLMODE|CONNECT_TIMEOUT) MYSQL_PWD
    REDISCLI_AUTH AWS_(PROFILE|REGION|DEFAULT_REGION|ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|ENDPOINT_URL)
    ETCDCTL_(API|ENDPOINTS|CACERT|CERT|KEY) VAULT_(ADDR|TOKEN|NAMESPACE) CLOUDSDK_CORE_PROJECT TF_LOG TF_VAR_\w+
  # These decide what later commands run, or where.
  steering: >-
    \w*PATH path LD_\w+ DYLD_\w+ KUBE\w* HELM_\w+ GIT_\w+ DOCKER_\w+ AWS_\w+ TF_CLI_\w+ COMPOSE_\w+ ARGOCD_OPTS BASH\w* ENV IFS HOME SHELL SHELLOPTS
    PS[0-4] PROMPT_COMMAND \w*PAGER EDITOR VISUAL BROWSER LESS\w* PGOPTIONS PSQL\w+ \w*_OPTIONS CURL_\w+ WGETRC XDG_\w+
    SSH_\w+ SUDO_\w+ OPENSSL_\w+ RIPGREP_\w+ SSLKEYLOGFILE (?i:\w+_proxy)

find_values: >-
  -name -iname -path -ipath -regex -iregex -type -size -mtime -mmin -atime -amin -ctime -cmin -newer -newermt -user
  -group -perm -maxdepth -mindepth -printf -links -inum -uid -gid
find_flags: -print -print0 -ls -empty -not -o -a -or -and -prune -xdev -mount -depth -L -H -P -quit -readable -executable

programs:
  read: >-
    : [ test true false echo cat tac head tail wc cut tr paste join comm column nl rev fold fmt expand od hexdump
    strings grep egrep fgrep zgrep zcat jq ls stat du df pwd cd basename dirname realpath readlink which type whoami
    id groups uname uptime free ps pgrep pidof top htop vmstat iostat mpstat lsof lsblk lscpu findmnt netstat nproc
    printenv seq sleep wait expr diff cmp md5sum sha1sum sha256sum sha512sum cksum numfmt getent dig nslookup host
    ping traceroute tracepath whois who w last more break continue clear
  change: >-
    mv mkdir touch ln chmod chown chgrp install mktemp kill pkill killall reboot shutdown poweroff halt umount scp
    patch useradd usermod passwd unzip gunzip ssh-keygen
  destructive: rm rmdir unlink shred truncate mkfs mkfs.* wipefs userdel
  commands:
    sh bash dash ash zsh ksh: {risk: read, language: shell, strict: true, flags: -c -e -u -x -l -s, values: -o}
    eval: {runs: joined}
    ssh:
      risk: read
      runs: joined
      skip: 1
      values: -i -p -l -J -o
      flags: -t -T -q -v -n -A -4 -6 -C
      options: {unknown: '-o=(?!(ConnectTimeout|BatchMode|StrictHostKeyChecking|ServerAliveInterval|User|Port)\b).*'}
    watch: {risk: read, runs: joined, values: -n --interval, flags: -d -t -c -g -e --differences --color --no-title}
    sudo: {risk: read, runs: command, values: -u -g --user --group, flags: -E -H -n -i}
    env: {risk: read, runs: command, alone: read, values: -u --unset, flags: -i}
    timeout: {risk: read, runs: command, skip: 1, values: -s -k --signal --kill-after, flags: --preserve-status --foreground}
    time: {risk: read, runs: command, flags: -p -v}
    nice: {risk: read, runs: command, values: -n}
    stdbuf: {risk: read, runs: command, values: -i -o -e}
    command builtin: {risk: read, runs: command, flags: -p, dry_run: -v}
    busybox: {risk: read, runs: command}
    nohup exec coproc: {runs: command}
    xargs:
      risk: read
      runs: xargs
      alone: read
      values: -I -n -P -L -d -s -a --max-args --max-procs --delimiter
      flags: -0 -r -t -i --replace --null --no-run-if-empty
    find: {language: find}
    tee: {risk: read, language: files}
    read: {risk: read, language: variables, strict: true, values: -p -t -n -d, flags: -r -s}
    set: {risk: read, strict: true, flags: -e -u -x, values: -o, operands: {unknown: '(?!\+[eux]$).+'}}
    printf: {risk: read, options: {unknown: -v}}
    sed:
      risk: read
      language: sed
      strict: true
      code: -e --expression
      flags: -n -E -r -u -z -s --quiet --regexp-extended
      options: {change: -i --in-place}
    awk gawk mawk: {risk: read, language: awk, strict: true, values: -F -v}
    sort: {risk: read, values: -k -t -S -T, writes: -o --output, options: {unknown: --co.* --o(u|ut|utp|utpu)?}}
    uniq: {risk: read, values: -f -s -w, operands: {change: '\S+\s.+'}}
    xxd: {risk: read, values: -l -s -c -g, operands: {change: '\S+\s.+'}}
    base64: {risk: read, writes: -o --output}
    yq: {risk: read, values: -o -p -I, options: {change: -i --in-?place -s --split-exp.*, unknown: --from-file}, operands: {unknown: '.*\bsystem\b.*'}}
    less: {risk: read, strict: true, flags: -R -r -S -N -F -X -i, operands: {unknown: '.*\+(?![FG]\b).*'}}
    rg: {risk: read, options: {unknown: --pre --hostname-bin}}
    tree: {risk: read, writes: -o, options: {unknown: -R}}
    file: {risk: read, options: {change: -C --co.*}}
    date:
      risk: read
      values: -d --date -r -v -f
      options: {change: -s --set}
      operands: {change: '[\d.]+', unknown: '[^+].*'}
      strict: true
      flags: -u -R -I --utc --iso-8601 --rfc-3339
      attached: -I
    hostname: {risk: read, strict: true, flags: -f -i -I -s -d, operands: {change: .+}}
    mount: {risk: read, strict: true, flags: -l, operands: {change: .+}}
    dmesg: {risk: read, strict: true, flags: -T -H -w -k -x --ctime, values: -l --level, options: {destructive: -c -C --clear}}
    sysctl: {risk: read, strict: true, flags: -a -n, options: {change: -w -p --system}, operands: {change: .*=.*}}
    ss: {risk: read, options: {change: -K --k.* -D --diag}}
    dd: {operands: {destructive: '.*\bof=(?!/dev/null).*'}}
    cp: {risk: change, operands: {destructive: '/dev/null\s.+'}}
    rsync: {risk: change, options: {destructive: --del.* --remove-source-files}}
    tar:
      strict: true
      values: -f --file -C
      flags: -v -z -j -J
      reads: -t --list
      options: {change: -x -c --extract --create, destructive: --remove-files --delete}
    crontab: {strict: true, values: -u, reads: -l, options: {destructive: -r, change: -e}}
    ulimit: {risk: read, operands: {change: .+}}
    python python3:
      risk: read
      language: module
      strict: true
      code: -m
      options: {unknown: '-m=(?!json\.tool$).*'}
      operands: {unknown: .+}
    htpasswd: {risk: change, flags: -b -B, values: -C, dry_run: -n}
    apt apt-get yum dnf apk brew pip npm: {flags: -y, read: list show, change: install add upgrade update, destructive: remove purge uninstall del}
    journalctl:
      risk: read
      options: {destructive: --vac.*, change: --rot.* --fl.* --sync --rel.* --sm.* --setup.* --upd.* --cursor-file}
    systemctl:
      risk: read
      values: -t --type --state -p --property -n
      flags: --user --no-pager --failed --all -a -l -q --quiet --now
      read: status show cat is-* list-*
      change: start stop restart reload try-restart reload-or-restart enable disable mask unmask kill daemon-reload
        reset-failed edit reboot poweroff isolate set-* daemon-reexec revert suspend try-reload-or-restart
    git:
      values: -C
      flags: --no-pager -P
      options: {change: --output, unknown: --ext-diff --upload-pack --exec --open-files-in-pager -O}
      read: status log show diff blame rev-parse rev-list describe shortlog ls-files ls-tree cat-file grep merge-base
      change: add commit pull fetch clone merge rebase revert cherry-pick switch init mv apply
      destructive: clean rm restore
      commands:
        push: {risk: change, options: {destructive: -f --force.* -d --delete --mirror --prune}, operands: {destructive: '.*\s[:+].*'}}
        reset: {risk: change, options: {destructive: --hard}}
        checkout: {risk: change, options: {destructive: -f --force}, operands: {destructive: '(.*\s)?\.'}}
        reflog: {risk: read, read: show, destructive: expire delete}
        stash: {risk: change, read: list show, change: push pop apply, destructive: drop clear}
        remote: {risk: read, flags: -v, read: show get-url, change: add set-url rename remove rm}
        branch tag:
          risk: read
          strict: true
          flags: -a -r -v -l --list --all --show-current
          values: --contains --sort
          options: {destructive: -d -D --delete}
          operands: {change: '[^*]+'}

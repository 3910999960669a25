name: Checkout
contact: "pager: checkout-primary"
tier: critical
tags: [public, revenue, personal-data]
links:
  - text: Checkout dashboard
    url: https://grafana.example.com/d/checkout
intro: |
  Turns a cart into a paid order. It reserves stock in [inventory](inventory.md), has
  [payments](payments.md) authorise the card, and hands the result to [orders](orders.md). While it is down
  the shop sells nothing.
purpose: |
  Sees each purchase through to one of two ends: an order exists, or the stock and the money are released.
purpose_rationale: |
  No transaction spans three services and a card network. Checkout records each step before it takes it, so
  that any pod can finish or undo a purchase that another began. The card is only authorised here, and is
  captured once the order exists: voiding an authorisation is quicker for the customer than a refund.
features:
  - feature: Safe retries
    detail: A repeated `Idempotency-Key` returns the first result, so a double click buys once.
  - feature: Recovery
    detail: Every minute a sweep resumes the purchases that were interrupted.
  - feature: Circuit breaker
    detail: After five payment timeouts in a row it fails fast for 30 seconds and keeps the cart.
uses:
  - service: gateway
    reason: Routes `/api/checkout`.
  - service: cache
    reason: Holds the carts.
  - service: shop-db
    reason: Records each step of a purchase.
  - service: inventory
    reason: Reserves the stock.
  - service: payments
    reason: Authorises the card.
  - service: orders
    reason: Creates the order.
consumers:
  - name: storefront
    usage: Reads and edits the cart
    connection: checkout.shop.svc:8080
dependency_notes:
  upstream:
    - service: gateway
      reason: Its HTTPRoute attaches to it.
    - service: cache
      reason: The readiness probe pings Redis.
    - service: shop-db
      reason: Migrations run before the server starts.
    - service: orders
      reason: Interrupted purchases are checked against it at start-up.
  upstream_note: Checkout starts without payments and inventory, so that carts keep working while either is down.
access: |
  !!! note "Buy in staging"

      Staging uses the payment provider's sandbox, and its receipts end up in [Mailpit](mailpit.md).

  === "Staging"

      ```bash
      kubectl --context shop-staging -n shop port-forward service/checkout 8080
      ```

  === "Production"

      ```bash
      curl -fsS https://shop.example.com/api/checkout/healthz
      ```
related:
  - text: The saga pattern
    url: https://microservices.io/patterns/data/saga.html
operations:
  - id: purchases-failing
    scenario: Customers cannot complete a purchase
    alerts: [CheckoutErrorRateHigh]
    symptoms:
      - "`POST /api/checkout` returns 502 or 504."
      - "The log repeats `context deadline exceeded` or `connect: connection refused`."
    steps:
      - text: Find the call that fails.
        run: kubectl -n shop logs -l app.kubernetes.io/name=checkout --since=10m --tail=200 --prefix
        expect: Each error names its upstream. If they all name the same one, go to that service's runbooks.
      - text: Check the services that a purchase calls.
        run: |
          for app in inventory payments orders; do
            kubectl -n shop get deployment "$app" --no-headers
          done
        expect: All replicas are ready.
      - text: See whether a release came just before the errors.
        run: helm -n shop history checkout --max 5
      - "# Go on only if it did. The schema always supports the previous release."
      - flux suspend helmrelease checkout -n shop
      - run: helm -n shop rollback checkout <revision> --wait
        expect: Rollback was a success! The error rate falls within two minutes.
      - "# Revert the change in Git before you hand the release back to Flux."
      - flux reconcile kustomization checkout -n flux-system --with-source
      - flux resume helmrelease checkout -n shop
    see_also:
      - catalog/service-insights/payments.yaml
      - https://helm.sh/docs/helm/helm_rollback/
  - id: paid-without-order
    scenario: A card was authorised but there is no order
    alerts: [CheckoutPurchasesStuck]
    symptoms:
      - A customer sees a pending charge and has no confirmation.
    steps:
      - text: List the purchases that the sweep has not finished.
        run: |
          kubectl cnpg psql shop-db -n database --replica -- -d checkout \
            -c "SELECT id, last_error FROM purchases WHERE state = 'authorised' AND updated_at < now() - interval '10 minutes'"
        expect: No rows. Otherwise `last_error` says what to repair first.
      - run: kubectl -n shop get deployment orders
        expect: All replicas are ready.
      - text: Resume the purchase. This is safe to repeat.
        run: kubectl -n shop exec deployment/checkout -- shopctl purchase resume <purchase-id>
        expect: The number of the new order.
        risk: change
      - text: Only if the order cannot be created, void the authorisation. The customer has to buy again.
        run: kubectl -n shop exec deployment/checkout -- shopctl purchase void <purchase-id>
        risk: destructive
  - id: migration-blocked
    scenario: New pods cannot migrate the schema
    symptoms:
      - Pods stay in `Init:CrashLoopBackOff`.
      - "The migration logs `canceling statement due to lock timeout`."
    steps:
      - kubectl -n shop logs <pod-name> -c migrate --previous
      - text: Find the oldest open transaction.
        run: |
          kubectl cnpg psql shop-db -n database -- \
            -c "SELECT pid, usename, xact_start, query FROM pg_stat_activity WHERE datname = 'checkout' ORDER BY xact_start LIMIT 5"
        expect: One is minutes old, often a forgotten psql session.
      - text: End it, which rolls back its work.
        run: kubectl cnpg psql shop-db -n database -- -c "SELECT pg_terminate_backend(<pid>)"
      - flux reconcile helmrelease checkout -n shop --reset
    see_also:
      - https://www.postgresql.org/docs/16/explicit-locking.html

consumes_apis: [payments-api]

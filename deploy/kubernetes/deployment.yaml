apiVersion: apps/v1
kind: Deployment
metadata:
  name: pointmsd
spec:
  # The autoscaler owns the number of replicas.
  selector:
    matchLabels:
      app.kubernetes.io/name: pointmsd
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/name: pointmsd
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      # The shutdown delay, the grace period, and 5 s to exit.
      terminationGracePeriodSeconds: 75
      automountServiceAccountToken: false
      # The Service would otherwise set POINTMSD_* variables, which are the server's flags.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: pointmsd
          image: pointmsd-serve
          env:
            # Keep serving while the pod is taken out of the Service.
            - name: POINTMSD_SHUTDOWN_DELAY
              value: 5s
            - name: POINTMSD_GRACE_PERIOD
              value: 65s
          ports:
            - name: http
              containerPort: 8080
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          # The server takes its number of threads and its memory budget from the limits.
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {cpu: "2", memory: 2Gi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]

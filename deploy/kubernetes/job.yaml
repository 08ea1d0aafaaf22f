# Embeds every shape on the volume claim `shapes` in 8 shards, and leaves one .npy a shard on the claim `embeddings`.
apiVersion: batch/v1
kind: Job
metadata:
  name: pointmsd-embed
spec:
  completionMode: Indexed
  completions: 8 # the n of --shard i/n below
  parallelism: 4
  backoffLimitPerIndex: 2
  podFailurePolicy:
    rules:
      # The shard was written, less the bad files that its log names. Another try would meet them again.
      - action: FailIndex
        onExitCodes: {operator: In, values: [3]}
      - action: Ignore
        onPodConditions:
          - type: DisruptionTarget
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: embed
          image: pointmsd-serve
          args: [embed, --shard=$(SHARD)/8, --out=/embeddings/shard-$(SHARD).npy, /shapes]
          env:
            - name: SHARD
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {cpu: "2", memory: 2Gi}
          volumeMounts:
            - {name: shapes, mountPath: /shapes, readOnly: true}
            - {name: embeddings, mountPath: /embeddings}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
      volumes:
        - name: shapes
          persistentVolumeClaim: {claimName: shapes, readOnly: true}
        - name: embeddings
          persistentVolumeClaim: {claimName: embeddings}

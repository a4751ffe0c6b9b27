# Copies a server's history in eight shards, four at a time:
#
#   kubectl create secret generic tspipe-passwords --from-file=source=plant.secret --from-file=target=cloud.secret
#   kubectl apply -f kubernetes-job.yaml
#
# A pod that is evicted or fails goes on from its shard's checkpoint. Deleting the Job and applying it again sends what
# has changed since. For another number of shards, change completions and SHARDS together, and remove the checkpoints.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: tspipe-checkpoints
spec:
  # Each checkpoint is used by one pod at a time, but the volume must have working file locks.
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 5Gi
---
apiVersion: batch/v1
kind: Job
metadata:
  name: tspipe-backfill
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 4
  backoffLimit: 24
  podFailurePolicy:
    rules:
      - action: FailJob # usage, refused data, no such series, login: trying again cannot help
        onExitCodes: {containerName: shard, operator: In, values: [64, 65, 66, 77]}
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget, status: "True"}]
  template:
    spec:
      restartPolicy: Never
      securityContext: {runAsNonRoot: true, runAsUser: 65532, fsGroup: 65532}
      containers:
        - name: shard
          image: tspipe:0.1.0 # any image with the tools and a shell
          command:
            - sh
            - -c
            - |
              checkpoint=$CHECKPOINTS/shard-$JOB_COMPLETION_INDEX.db
              pipe-extract "$SOURCE" --password-file "$PASSWORDS/source" --path "$PATTERN" \
                  --shard "$JOB_COMPLETION_INDEX/$SHARDS" --checkpoint "$checkpoint" |
                  pipe-send "$TARGET" --password-file "$PASSWORDS/target" --checkpoint "$checkpoint" -v
          env:
            - {name: SOURCE, value: "iotdb://plant"}
            - {name: TARGET, value: "iotdb://cloud-0,cloud-1,cloud-2"}
            - {name: PATTERN, value: "root.**"}
            - {name: SHARDS, value: "8"}
            - {name: CHECKPOINTS, value: /checkpoints}
            - {name: PASSWORDS, value: /passwords}
          resources:
            requests: {cpu: "1", memory: 256Mi}
            limits: {memory: 1Gi}
          volumeMounts:
            - {name: checkpoints, mountPath: /checkpoints}
            - {name: passwords, mountPath: /passwords, readOnly: true}
      volumes:
        - name: checkpoints
          persistentVolumeClaim: {claimName: tspipe-checkpoints}
        - name: passwords
          secret: {secretName: tspipe-passwords, defaultMode: 0440}

# A sweep over eight pods. It needs an image with your command and a shell, and a volume that all
# pods can write. When the job is complete, run `simrun merge /results/shard-*.json` on that volume.
apiVersion: batch/v1
kind: Job
metadata:
  name: simrun-sweep
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  backoffLimitPerIndex: 1
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: sweep
          image: your-registry/simrun:latest
          env:
            - {name: SHARDS, value: "8"} # as many as completions
            - {name: SEEDS, value: "1..1000000"}
            - {name: RESULTS, value: /results}
          command: [sh, -c]
          args:
            # A failing seed (1) or an inconclusive one (3) is a result for merge, not a reason to run the pod again.
            - |
              simrun sweep raft --seeds "$SEEDS" --shard "$JOB_COMPLETION_INDEX/$SHARDS" --out "$RESULTS/failures" --json \
                >"$RESULTS/shard-$JOB_COMPLETION_INDEX.json"
              case $? in 0 | 1 | 3) exit 0 ;; *) exit 1 ;; esac
          resources:
            requests: {cpu: "2", memory: 256Mi}
            limits: {cpu: "2", memory: 512Mi}
          volumeMounts:
            - {name: results, mountPath: /results}
      volumes:
        - name: results
          persistentVolumeClaim: {claimName: simrun-results}

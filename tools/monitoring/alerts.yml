# Prometheus rules for jobs that read Kinesis. README.md says what to do about each.
#
# A count is compared with its earlier value, or with 0 if it had none. increase() would miss what
# is counted before the first scrape, as a loss at a restore is.
groups:
  - name: kinesis-efo
    rules:
      - alert: KinesisDataLoss
        expr: |
          sum by (job_id, job_name) (
            flink_taskmanager_job_task_operator_KinesisStreamSource_numDataLossEvents
            - (flink_taskmanager_job_task_operator_KinesisStreamSource_numDataLossEvents offset 15m
               or flink_taskmanager_job_task_operator_KinesisStreamSource_numDataLossEvents * 0)
            or
            flink_jobmanager_job_operator_coordinator_enumerator_KinesisStreamSource_numDataLossEvents
            - (flink_jobmanager_job_operator_coordinator_enumerator_KinesisStreamSource_numDataLossEvents offset 15m
               or flink_jobmanager_job_operator_coordinator_enumerator_KinesisStreamSource_numDataLossEvents * 0)
          ) > 0
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.job_name }} has lost records. The JobManager''s log says which, after "Data loss".'

      - alert: KinesisRetentionRunningOut
        expr: |
          min by (job_id, job_name) (
            flink_taskmanager_job_task_operator_KinesisStreamSource_minMillisUntilRetention
            < flink_taskmanager_job_task_operator_KinesisStreamSource_maxMillisBehindLatest
          ) / 1000
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.job_name }} is behind by over half the retention period. Unread records expire in {{ humanizeDuration $value }}.'

      - alert: KinesisShardStalled
        expr: |
          max by (job_id, job_name, stream, shardId) (
            flink_taskmanager_job_task_operator_KinesisStreamSource_accountId_region_stream_shardId_condition
          ) >= 6
        for: 3m
        labels:
          severity: critical
        annotations:
          summary: >-
            {{ $labels.job_name }} cannot read {{ reReplaceAll "_" "-" $labels.shardId }}
            of {{ $labels.stream }}, which is
            {{ if eq $value 6.0 }}throttled
            {{- else if eq $value 7.0 }}denied
            {{- else if eq $value 9.0 }}being read by another job under the same consumer
            {{- else }}unreachable{{ end }}.

      - alert: KinesisJobRestarting
        expr: |
          max by (job_id, job_name) (
            flink_jobmanager_job_numRestarts
            - (flink_jobmanager_job_numRestarts offset 15m or flink_jobmanager_job_numRestarts * 0)
          ) >= 3
          and on (job_id)
          flink_jobmanager_job_operator_coordinator_enumerator_KinesisStreamSource_waitingChildren
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.job_name }} keeps restarting. If a record is the cause, the job''s exception names it, and the command that skips it.'

      - alert: KinesisBehind
        expr: |
          max by (job_id, job_name) (
            flink_taskmanager_job_task_operator_KinesisStreamSource_maxMillisBehindLatest
          ) / 1000 > 5 * 60
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.job_name }} is {{ humanizeDuration $value }} behind.'

      # A job's own watermarks rightly stand still while no record comes. The bounds leave out tasks
      # without a watermark, and those whose input has ended.
      - alert: KinesisWatermarkStandsStill
        expr: |
          count by (job_id, job_name) (
            changes(flink_taskmanager_job_task_currentInputWatermark[2m]) == 0
            and flink_taskmanager_job_task_currentInputWatermark > 0 < 9e18
          )
          and on (job_id)
          increase(flink_taskmanager_job_task_operator_KinesisStreamSource_accountId_region_stream_shardId_recordsRead[2m]) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $labels.job_name }} reads records, but its watermark stands still, so no window closes.
            {{- range printf "topk(1, flink_taskmanager_job_task_operator_KinesisStreamSource_accountId_region_stream_shardId_watermarkLag{job_id=%q})" $labels.job_id | query }}
            It is held by {{ reReplaceAll "_" "-" .Labels.shardId }} of {{ .Labels.stream }}.{{ end }}

      # The source does not see a time that is computed behind it, so the windows' count is added.
      - alert: KinesisLateRecords
        expr: |
          max by (job_id, job_name) (
            flink_taskmanager_job_task_operator_KinesisStreamSource_numLateRecords
            - (flink_taskmanager_job_task_operator_KinesisStreamSource_numLateRecords offset 15m
               or flink_taskmanager_job_task_operator_KinesisStreamSource_numLateRecords * 0) > 0
            or
            flink_taskmanager_job_task_operator_numLateRecordsDropped
            - (flink_taskmanager_job_task_operator_numLateRecordsDropped offset 15m
               or flink_taskmanager_job_task_operator_numLateRecordsDropped * 0) > 0
          )
          and on (job_id)
          flink_jobmanager_job_operator_coordinator_enumerator_KinesisStreamSource_waitingChildren
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.job_name }} has read records that were behind its watermark.'

      - alert: KinesisBadRecords
        expr: |
          sum by (job_id, job_name) (
            flink_taskmanager_job_task_operator_numRecordsInErrors
            - (flink_taskmanager_job_task_operator_numRecordsInErrors offset 15m
               or flink_taskmanager_job_task_operator_numRecordsInErrors * 0)
            and on (job_id, operator_id)
            flink_taskmanager_job_task_operator_KinesisStreamSource_bufferedBytes
          ) > 0
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.job_name }} has read records that it cannot deserialize: {{ $value }}.'

{{- /* Refuses values that cannot work, with all the reasons at once. It renders nothing. */ -}}
{{- $faults := list -}}
{{- $config := .Values.config -}}
{{- $slack := $config.slack | default dict -}}
{{- $database := $config.database_url | default "" -}}
{{- $large := eq .Values.mode "large" -}}
{{- $replicas := int .Values.replicas -}}

{{- if not .Values.image.repository -}}
  {{- $faults = append $faults "image.repository is not set. No image is published: build the Dockerfile, push it to a registry of yours, and name it here." -}}
{{- end -}}
{{- if not $config.models -}}
  {{- $faults = append $faults "config.models needs at least one model." -}}
{{- end -}}
{{- if not (or $config.slack $config.matrix) -}}
  {{- $faults = append $faults "config needs slack, matrix or both." -}}
{{- end -}}
{{- range $path := list "data_dir" "workspace_dir" "skills_dir" "server.host" "server.port" -}}
  {{- $table := ternary ($config.server | default dict) $config (contains "." $path) -}}
  {{- if hasKey $table (trimPrefix "server." $path) -}}
    {{- $faults = append $faults (printf "config.%s is set by the chart: remove it." $path) -}}
  {{- end -}}
{{- end -}}

{{- if and (not $large) (gt $replicas 1) -}}
  {{- $faults = append $faults "replicas is above 1, but the small mode is one pod: SQLite cannot be shared. Use mode: large, with PostgreSQL." -}}
{{- end -}}
{{- if and $large (or (not $database) (hasPrefix "sqlite" (lower $database))) -}}
  {{- $faults = append $faults "The large mode needs PostgreSQL, since pods cannot share SQLite: set config.database_url." -}}
{{- end -}}
{{- if and .Values.copyDatabase (or $large (not $database)) -}}
  {{- $faults = append $faults "copyDatabase needs config.database_url and the small mode, where no other pod writes during the copy." -}}
{{- end -}}
{{- if and (gt $replicas 1) (not $slack) -}}
  {{- $faults = append $faults "replicas counts Slack pods, and config.slack is not set. Matrix has one owner: see matrixStandby." -}}
{{- end -}}
{{- if and (gt $replicas 9) $slack.app_token -}}
  {{- $faults = append $faults "replicas is above 9. Slack allows an app 10 Socket Mode connections, and an upgrade needs one spare: use HTTP (config.slack.signing_secret)." -}}
{{- end -}}
{{- if and .Values.matrixStandby (not (and $large $config.matrix)) -}}
  {{- $faults = append $faults "matrixStandby needs mode: large and config.matrix." -}}
{{- end -}}
{{- if and .Values.matrixStandby (eq .Values.persistence.accessMode "ReadWriteOncePod") -}}
  {{- $faults = append $faults "matrixStandby shares the owner's volume, which ReadWriteOncePod forbids." -}}
{{- end -}}

{{- if .Values.ingress.enabled -}}
  {{- if or (not $slack.signing_secret) $slack.app_token -}}
    {{- $faults = append $faults "ingress serves Slack over HTTP, which needs config.slack.signing_secret and no app_token. Socket Mode and Matrix need no ingress." -}}
  {{- end -}}
  {{- if not .Values.ingress.host -}}
    {{- $faults = append $faults "ingress.host is not set." -}}
  {{- end -}}
{{- end -}}
{{- if and .Values.networkPolicy.enabled (not .Values.networkPolicy.from) (or .Values.ingress.enabled .Values.serviceMonitor.enabled) -}}
  {{- $faults = append $faults "networkPolicy.from is empty, which would shut out your ingress controller or Prometheus." -}}
{{- end -}}

{{- range $folder := list "workspace" "skills" -}}
  {{- $given := get $.Values $folder -}}
  {{- if and $given.files $given.volume -}}
    {{- $faults = append $faults (printf "%s takes either files or volume." $folder) -}}
  {{- end -}}
{{- end -}}

{{- $tables := dict "slack" $config.slack "matrix" $config.matrix "recall" $config.recall -}}
{{- range $index, $model := $config.models -}}
  {{- $_ := set $tables (printf "models[%d]" $index) $model -}}
{{- end -}}
{{- range $name, $table := $tables -}}
  {{- range $key, $value := pick ($table | default dict) "api_key" "bot_token" "app_token" "signing_secret" "password" "access_token" -}}
    {{- if and $value (not (contains "${" (toString $value))) -}}
      {{- $faults = append $faults (printf "config.%s.%s would lie in a ConfigMap: write ${NAME}, and put NAME in existingSecret." $name $key) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- if regexMatch "://[^/@]*:[^$@][^@]*@" $database -}}
  {{- $faults = append $faults "config.database_url's password would lie in a ConfigMap: write ${NAME}, and put NAME in existingSecret." -}}
{{- end -}}
{{- if not .Values.existingSecret -}}
  {{- $given := list -}}
  {{- range .Values.env -}}
    {{- $given = append $given (printf "${%s}" .name) -}}
  {{- end -}}
  {{- range regexFindAll "\\$\\{\\w+\\}" (toJson $config) -1 | uniq -}}
    {{- if not (has . $given) -}}
      {{- $faults = append $faults (printf "config uses %s, but there is no existingSecret, and env does not set it." .) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- if $faults -}}
  {{- fail (printf "\n- %s" (join "\n- " $faults)) -}}
{{- end -}}

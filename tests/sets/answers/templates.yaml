# What Argo CD's controller renders, with `missingkey=error`. The e2e tests ask it again.
parameters:
  name: My_App
  branch: feat/My Long.Branch--name
  empty: ""
  count: 3
  ratio: 1.5
  id: 1234567
  enabled: true
  nothing: null
  zones: [b, a, b]
  nested: {key: value, html: "<a & b>", inner: {"n": 1}}
  yaml: "a: [1, x]"

renders:
  '{{ .name }}': My_App
  '{{ print 1 2 "a" "b" 3 }}|{{ println "a" 1 | trim }}': 1 2ab3|a 1
  '{{ html .nested.html }} {{ urlquery .nested.html }} {{ js .nested.html }}': '&lt;a &amp; b&gt; %3Ca+%26+b%3E \u003Ca \u0026 b\u003E'
  '{{ define "t" }}[{{ . }}]{{ end }}{{ template "t" .name }}{{ template "t" 1 }}': '[My_App][1]'
  '{{.nested.key}}-{{ $.count }}-{{ .ratio }}-{{ .enabled }}': value-3-1.5-true
  'a {{- .name -}} b': aMy_Appb
  '{{ "{{" }} .name }}': '{{ .name }}'
  '{{/* note */}}x': x
  'id-{{ .id }}': id-1.234567e+06
  '{{ .id | int }} {{ toJson .id }}': 1234567 1234567
  '{{ .zones }}': '[b a b]'
  '{{ .nested.inner }}': 'map[n:1]'
  '{{ .nothing }}': <no value>
  '{{ index . "absent" }}': <no value>
  '{{ index .zones 1 }}{{ index .nested "inner" "n" }}': a1
  '{{ if .empty }}a{{ else if eq .name "x" "My_App" }}b{{ end }}': b
  '{{ range $i, $zone := .zones }}{{ $i }}{{ $zone }}{{ end }}': 0b1a2b
  '{{ range $key, $_ := .nested }}{{ $key }},{{ end }}': html,inner,key,
  '{{ with .nested }}{{ .key }}{{ end }}': value
  '{{ define "x" }}<{{ . }}>{{ end }}{{ template "x" .name }}': <My_App>
  '{{ printf "%s-%02d" .name (int .count) }}': My_App-03
  '{{ printf "%d" .count }}': '%!d(float64=3)'
  '{{ and .enabled (not .empty) }} {{ or .empty "b" }} {{ len .zones }}': true b 3
  '{{ gt .count 2.0 }} {{ eq (int .count) 3 }}': true true
  '{{ normalize .branch }}': feat-my-long.branch--name
  '{{ normalize "-É.a." }}': a
  '{{ slugify .branch }}': feat-my-long-branch-name
  '{{ slugify 14 .branch }}': feat-my-long
  '{{ slugify 12 .branch }}': feat-my-long
  '{{ slugify 3 .branch }}': fea
  '{{ slugify 15 false .branch }}': feat-my-long-br
  '{{ slugify 13 false .branch }}': feat-my-long
  '{{ lower .name }} {{ upper .name }} {{ title "a-b c_d" }}': my_app MY_APP A-B C_d
  '{{ trim " a " }}{{ trimAll "-_" "-_b-" }}{{ trimPrefix "My" .name }}{{ trimSuffix "App" .name }}': ab_AppMy_
  '{{ .name | replace "_" "-" | repeat 2 }}{{ nospace " a b" }}': My-AppMy-Appab
  '{{ trunc 2 .name }} {{ trunc -3 .name }} {{ trunc 60 .name }} {{ trunc -60 .name }}': My App My_App My_App
  '{{ substr 1 4 .name }} {{ substr -1 2 .name }} {{ substr 3 99 .name }}': y_A My App
  '{{ contains "_" .name }} {{ hasPrefix "App" .name }} {{ hasSuffix "App" .name }}': true false true
  '{{ "a\nb" | indent 2 }}{{ "c" | nindent 1 }}': "  a\n  b\n c"
  '{{ cat .name .count .nothing "x" }}': My_App 3 x
  '{{ quote .count "a\"b" }} {{ squote .name }} {{ toString .ratio }}': '"3" "a\"b" ''My_App'' 1.5'
  '{{ join "," .zones }} {{ join "," .name }}': b,a,b My_App
  '{{ splitList "_" .name }} {{ (split "_" .name)._1 }} {{ splitList "" "ab" }}': '[My App] App [a b]'
  '{{ base "a/b.c" }} {{ dir "a/b/c" }} {{ dir "a" }} {{ ext "a.d/b.yaml" }}': b.c a/b . .yaml
  '{{ .empty | default "d" }} {{ .name | default "d" }} {{ .nothing | default "d" }} {{ 0 | default 1 }}': d My_App d 1
  '{{ index . "absent" | default "d" }}': d
  '{{ empty .zones }} {{ coalesce .empty .nothing "c" }} {{ ternary "y" "n" .enabled }}': false c y
  '{{ all 1 .empty }} {{ any 1 .empty }}': false true
  '{{ kindOf .count }} {{ kindIs "map" .nested }} {{ kindOf .zones }}': float64 true slice
  '{{ first .zones }} {{ last (list 1 2) }} {{ rest .zones }} {{ initial .zones }} {{ reverse (list 1 2) }}': b 2 [a b] [b a] [2 1]
  '{{ append .zones "c" }} {{ prepend .zones "c" }} {{ concat .zones (list 1) }}': '[b a b c] [c b a b] [b a b 1]'
  '{{ uniq .zones | sortAlpha }} {{ without .zones "b" }} {{ has "a" .zones }} {{ compact (list "" 1) }}': '[a b] [a] true [1]'
  '{{ slice .zones 1 }} {{ slice .zones 0 1 }} {{ toStrings (list 1 "a") }}': '[a b] [b] [1 a]'
  '{{ hasKey . "name" }} {{ hasKey .nested "x" }} {{ get .nested "key" }}{{ get .nested "x" }}': true false value
  '{{ keys .nested | sortAlpha }} {{ pick .nested "key" }} {{ omit .nested "html" "inner" }}': '[html inner key] map[key:value] map[key:value]'
  '{{ pluck "key" .nested (dict "key" 2) }} {{ dict "a" 1 "b" }}': '[value 2] map[a:1 b:]'
  '{{ dig "nested" "inner" "n" "d" . }} {{ dig "nested" "x" "y" "d" . }}': 1 d
  '{{ toJson .nested }}': '{"html":"\u003ca \u0026 b\u003e","inner":{"n":1},"key":"value"}'
  '{{ toRawJson .nested.html }} {{ toJson .ratio }} {{ toJson .nothing }}': '"<a & b>" 1.5 null'
  '{{ toPrettyJson .nested.inner }}': "{\n  \"n\": 1\n}"
  '{{ (fromJson "{\"a\": 2}").a }} {{ (fromYaml .yaml).a }} {{ fromYamlArray "- a" }}': 2 [1 x] [a]
  '{{ toYaml .zones }}': "- b\n- a\n- b"
  '{{ toYaml (dict "b" (list 1 (dict "c" "yes")) "a" (dict "d" true)) }}': "a:\n  d: true\nb:\n- 1\n- c: \"yes\""
  '{{ add .count 1 2 }} {{ sub 1 .count }} {{ mul .count "2" }} {{ div 7 2 }} {{ mod 7 2 }} {{ add1 .ratio }}': 6 -2 6 3 1 2
  '{{ max 1 .count }} {{ min 1 .count }} {{ atoi "12" }} {{ int "x" }} {{ int "010" }} {{ float64 "1.5" }} {{ until 3 }}': 3 1 12 0 8 1.5 [0 1 2]

fails:
  - '{{ .absent }}'
  - '{{ .nested.absent }}'
  - '{{ .absent | default "d" }}'
  - '{{ .name.key }}'
  - '{{ .nothing.key }}'
  - '{{ .my-key }}'
  - '{{ name }}'
  - '{{ if false }}{{ nonsense }}{{ end }}'
  - '{{ env "HOME" }}'
  - '{{ .name'
  - '{{ if .enabled }}'
  - '{{ range .zones }}{{ if . }}{{ end }}'
  - 'a{{ end }}'
  - '{{ $undefined }}'
  - '{{ eq .count 3 }}'
  - '{{ upper .count }}'
  - '{{ upper .nothing }}'
  - '{{ trunc .count .name }}'
  - '{{ replace "a" .name }}'
  - '{{ index .zones 3 }}'
  - '{{ slice .name 1 }}'
  - '{{ dig "name" "x" "d" . }}'
  - '{{ div 1 0 }}'
  - '{{ fail "no" }}'

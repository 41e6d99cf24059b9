namespace: tonearm
resources:
  - namespace.yaml
  - gateway
  - worker
  - genre
  - segments
  - liveness
  - identify
  - hits
  - library
  - tools.yaml
  - network.yaml
  - ingress.yaml
configMapGenerator:
  - name: tonearm # settings for every pod; a change restarts them
    literals:
      - TONEARM_LOG_LEVEL=info
      - TONEARM_MIGRATE=false
      - TONEARM_GENRE_URL=http://tonearm-genre:8000
      - TONEARM_SEGMENTS_URL=http://tonearm-segments:8000
      - TONEARM_LIVENESS_URL=http://tonearm-liveness:8000
      - TONEARM_IDENTIFY_URL=http://tonearm-identify:8000
      - TONEARM_HITS_URL=http://tonearm-hits:8000
      - TONEARM_LIBRARY_URL=http://tonearm-library:8000

# One run, which waits for every sample.
name: merge
after: count
resources:
  time: 5m
script: |
  set -e
  cd {count.output_dir}
  grep gc_share *.txt | sed 's/\.txt:gc_share=/,/' > {output_dir}samples.csv
  echo "samples=$(wc -l < {output_dir}samples.csv)"

// Stand-ins for nvidia-smi and amd-smi, since no lab has a GPU. They replay real output where the samples are at hand.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { ROOT } from '../support/paths';

const SAMPLES = process.env.JOBDECK_SAMPLES ?? `${ROOT}../shared/samples`;

/** One card, by its fields as `--query-gpu` names them. With `isMig` it starts from a card under MIG. */
type Card = { isMig?: boolean; values?: Record<string, string> };

export interface NvidiaSetup {
  cards: Card[];
  /** Fields that its driver does not know. */
  lacks?: string[];
  /** Shell lines that run first, to hang or to fail. */
  fault?: string;
}

export const uuidOf = (card: number) => `GPU-${String(card + 1).repeat(8)}-0000-0000-0000-000000000000`;
export const instanceOf = (card: number) => `MIG-${String(card + 1).repeat(8)}-aaaa-aaaa-aaaa-aaaaaaaaaaaa`;

const linesOf = (name: string) =>
  existsSync(`${SAMPLES}/${name}`) ? readFileSync(`${SAMPLES}/${name}`, 'utf8').split(/\r?\n/) : null;

/** Each field's heading and cell. */
function fieldsOf(isMig: boolean): [string, string][] {
  const real = linesOf(`nvidia-smi-query/${isMig ? 'h100-mig' : 'h200'}-all-fields.csv`);
  const [headings, cells] = (
    real ?? [
      'index, uuid, name, utilization.gpu [%], utilization.memory [%], memory.used [MiB], memory.free [MiB], temperature.gpu, temperature.memory, power.draw [W]',
      `0, GPU-0, NVIDIA H100, ${isMig ? '[N/A], [N/A]' : '90 %, 10 %'}, 30000 MiB, 50000 MiB, 50, 45, 500.00 W`,
    ]
  ).map((line) => line.split(', '));
  return headings.map((heading, index) => [heading, cells[index]]);
}

const NVIDIA_SMI = String.raw`here=$(dirname "$0")
case $1 in
  -L) exec cat "$here/nvidia-list" ;;
  --query-compute-apps=*) echo 'pid, gpu_uuid' && cat "$here/nvidia-users" 2>/dev/null; exit 0 ;;
esac
exec awk -F ', ' -v query="$1" -v format="$2" '
NR == 1 {
  for (i = 1; i <= NF; i++) { name = $i; sub(/ .*/, "", name); column[name] = i }
  sub(/.*=/, "", query); count = split(query, wanted, ",")
  for (i = 1; i <= count; i++) if (!(wanted[i] in column)) { printf "Field \"%s\" is not a valid field to query.\n\n", wanted[i]; exit 2 }
  if (format ~ /noheader/) next
}
{
  for (i = 1; i <= count; i++) {
    cell = $(column[wanted[i]])
    if (NR > 1 && format ~ /nounits/) sub(/ (%|MiB|W|MHz)$/, "", cell)
    printf "%s%s", cell, (i < count ? ", " : "\n")
  }
}' "$here/nvidia-cards"
`;

/** Puts `nvidia-smi` in a folder. A line "PID, UUID" in `nvidia-users` there makes that process compute on a card. */
export function placeNvidiaSmi(folder: string, { cards, lacks = [], fault = '' }: NvidiaSetup) {
  const nameOf = (heading: string) => heading.split(' ')[0];
  const rows = cards.map(({ isMig = false, values }, card) => {
    const given: Record<string, string> = { index: String(card), uuid: uuidOf(card), ...values };
    const known = fieldsOf(isMig).filter(([heading]) => !lacks.includes(nameOf(heading)));
    return known.map(([heading, cell]) => [heading, given[nameOf(heading)] ?? cell]);
  });
  const table = [rows[0].map(([heading]) => heading), ...rows.map((row) => row.map(([, cell]) => cell))];
  const listing = cards.map(({ isMig }, card) => {
    const instance = isMig ? `  MIG 3g.40gb     Device  0: (UUID: ${instanceOf(card)})\n` : '';
    return `GPU ${card}: NVIDIA H100 80GB HBM3 (UUID: ${uuidOf(card)})\n${instance}`;
  });
  writeFileSync(`${folder}/nvidia-cards`, table.map((row) => `${row.join(', ')}\n`).join(''));
  writeFileSync(`${folder}/nvidia-list`, listing.join(''));
  writeFileSync(`${folder}/nvidia-smi`, `#!/bin/sh\n${fault}\n${NVIDIA_SMI}`, { mode: 0o755 });
}

/** Puts `amd-smi` in a folder: eight idle cards, of which card N has N GiB in use. The real output has no memory columns. */
export function placeAmdSmi(folder: string) {
  const [header, ...rows] = linesOf('amd/amd-smi-metric-watch.csv')?.slice(0, 9) ?? [
    'timestamp,gpu,gfx_activity,umc_activity,vcn_activity,socket_power,edge,hotspot,mem',
    ...Array.from({ length: 8 }, (_, card) => `0,${card},0,0,"['N/A', 'N/A']",240,N/A,40,25`),
  ];
  // Only a watch has the time.
  const lines = [
    `${header},total_vram,used_vram,free_vram`,
    ...rows.map((row, card) => `${row},16384,${card * 1024},${16384 - card * 1024}`),
  ].map((line) => `${line.slice(line.indexOf(',') + 1)}\r\n`);
  writeFileSync(`${folder}/amd-cards`, `${lines.join('')}\n`);
  const names = rows.map((_, card) => `${card},AMD Instinct MI300X,0x1002\r\n`);
  writeFileSync(`${folder}/amd-static`, `gpu,market_name,vendor_id\r\n${names.join('')}\n`);
  const script = 'case $1 in metric) cat "${0%/*}/amd-cards" ;; static) cat "${0%/*}/amd-static" ;; esac';
  writeFileSync(`${folder}/amd-smi`, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}

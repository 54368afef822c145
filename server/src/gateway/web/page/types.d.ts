// What the server sends. The originals are `ToPage` in messages.rs, and the console's `Scene`
// and `Block`.

export type Message =
  | { kind: "welcome"; name: string; silence_seconds: number }
  | { kind: "scene"; scene: Scene }
  | Output
  | Completions
  | { kind: "pong" }
  | Goodbye;

export type Output = {
  kind: "output";
  blocks: Block[];
  ring: boolean;
  millis_left: number | null;
  draft: string | null;
};
export type Completions = { kind: "completions"; line: string; head: string; choices: string[] };
export type Goodbye = { kind: "goodbye"; code: string | null; message: string };
export type Who = { known: string } | { typed: string };

export type Scene = {
  me: string;
  questions: Group[];
  notices: Group[];
  on_return: string | null;
  headline: string;
  detail: string;
  is_my_turn: boolean;
  stage: Stage;
  actions: Action[];
};

export type Stage =
  | { kind: "hall"; groups: Group[] }
  | { kind: "waiting" }
  | Invitation
  | Tournament
  | { kind: "placing"; grid: Grid }
  | Battle
  | Replay
  | { kind: "combat"; fighters: Combatant[]; unlisted: number; advice: string | null }
  | { kind: "menu"; choices: Action[] }
  | { kind: "npc"; speech: string | null; actions: Action[]; walks: Action[] }
  | Form;

export type Form = { kind: "form"; question: string; present: string | null; choices: Action[] };

export type Invitation = {
  kind: "invitation";
  code: string;
  link: string | null;
  qr_code: QrCode | null;
  ways: { label: string; line: string }[];
};

export type Tournament = {
  kind: "tournament";
  code: string | null;
  link: string | null;
  blocks: Block[];
};
export type Bracket = { columns: { label: string; is_out: boolean }[][] };

export type Battle = {
  kind: "battle";
  grids: [Grid, Grid];
  shots: number;
  is_watching: boolean;
  outcome: "won" | "lost" | "other" | null;
};

export type Replay = { kind: "replay"; grids: [Grid, Grid]; verdict: string; steps: Action[] };

export type Choice = { cells: string[]; label: string; line: string };

export type Action = {
  label: string;
  line: string;
  role: "primary" | "ordinary" | "grave";
  question: string | null;
};
export type Group = { title: string; about: string; actions: Action[] };

export type Block =
  | { kind: "line"; data: Span[] }
  | { kind: "error"; data: string }
  | { kind: "chat"; data: { name: string; text: string } }
  | { kind: "passcode"; data: string }
  | { kind: "table"; data: string[][] }
  | { kind: "standings"; data: string[][] }
  | { kind: "bracket"; data: Bracket }
  | { kind: "choices"; data: Choice[] }
  | { kind: "boards"; data: [Grid, Grid] }
  | { kind: "placing"; data: { grid: Grid } }
  | { kind: "heat_map"; data: Grid }
  | { kind: "review"; data: ShotReview[] }
  | { kind: "fighters"; data: Fighter[] }
  | { kind: "map"; data: VillageMap }
  | { kind: "qr_code"; data: QrCode };

export type Span = { text: string; tone: string; is_bold: boolean };
export type QrCode = { rows: string[] };

export type Grid = {
  title: string;
  size: number;
  cells: Record<string, Cell | undefined>;
  ships: Hull[];
};
export type Hull = { name: string; length: number; at: string | null; is_sunk: boolean };
export type Cell = { is_latest: boolean } & (
  { mark: "miss" | "hit" | "sunk" | "clear" } | { mark: "chance"; percent: number; heat: number }
);

export type ShotReview = {
  number: number;
  square: string;
  is_hit: boolean;
  chance: number;
  best: string;
  best_chance: number;
};

export type Fighter = {
  kind: string;
  name: string;
  strength: number;
  health: number;
  details: string;
};
export type Combatant = Fighter & {
  is_mine: boolean;
  is_active: boolean;
  is_out: boolean;
  actions: Action[];
};

export type VillageMap = {
  origin: [number, number];
  scale: [number, number];
  marks: {
    column: number;
    row: number;
    count: number;
    name: string;
    position: { x: number; y: number };
  }[];
};

/** What a part of the page may ask of the rest. */
export type Controls = {
  send: (line: string) => void;
  /** Draws the stage again, after a change that the server knows nothing of. */
  redraw: () => void;
};

// What the server's routes return.

interface Overview {
  project: string;
  by: "user" | "agent";
  paused: boolean;
  problems: string[];
  waiting: number;
  choices: Record<"category" | "kind" | "layer" | "trust", string[]>;
}

interface Score {
  total: number;
  parts: Record<string, number>;
  boosts: Record<string, number>;
  factors: Record<string, number>;
  lines: string[];
}

interface Row {
  id: string;
  /** Every second piece matched the search. */
  pieces: string[];
  category: string;
  form: string;
  layer: string;
  pinned: boolean;
  age: string;
  caveats: string[];
  score?: Score;
}

interface Curve {
  now: number;
  level: number;
  uses: number[];
  points: [number, number][];
}

interface Details extends Row {
  content: string;
  title: string;
  kind: string;
  state: string;
  trust: string;
  author: string;
  source: string;
  agent: string;
  timestamp: number;
  expires: number;
  tags: string[];
  importance: number;
  recall_count: number;
  helped: number;
  misled: number;
  sessions: string[];
  /** Null unless it is a rule that can carry one. */
  guard: { check: string; on: boolean } | null;
  files: { path: string; state: string }[];
  links: { kind: string; inward: boolean; memory: Row }[];
  history: { content: string; at: number; by: string | null }[];
  activation: Curve;
}

interface GraphNode {
  id: string;
  label: string;
  category: string;
  lesson: boolean;
  importance: number;
  activation: number;
  pinned: boolean;
}

interface Graph {
  nodes: GraphNode[];
  edges: [number, number, string][];
  semantic: boolean;
}

interface Question {
  id: string;
  question: string;
  shown: string;
  memory: Row;
  other: Row | null;
}

interface Session {
  id: string;
  topic: string;
  started: number;
  learned: number;
  pushes: number;
  chars: number;
  costs: [string, number][];
}

interface SessionEvent {
  at: number;
  /** Empty for learning. */
  why: string;
  /** What a guard did; empty for other events. */
  guard: string;
  chars: number;
  count: number;
  gone: number;
  rows: Row[];
  /** Null unless this was a recovery; empty if its brief is not kept. */
  brief: string | null;
}

interface Answers {
  overview: Overview;
  list: { rows: Row[]; more: boolean };
  count: number;
  graph: Graph;
  memory: Details;
  quoting: { id: string; text: string }[];
  queue: Question[];
  sessions: Session[];
  session: Session & { events: SessionEvent[]; earlier: number };
}

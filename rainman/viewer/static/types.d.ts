// What the server's routes return.

interface Overview {
  project: string;
  by: "user" | "agent";
  paused: boolean;
  problems: string[];
  waiting: number;
  /** Whether the repository has .rainman/. */
  shares: boolean;
  /** Whether there is any memory, by state. */
  stored: Record<string, boolean>;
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
  notes?: string[];
  /** The passages, if it stands for a conversation. */
  ids?: string[];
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
  passages: Row[];
  neighbours: { shared: string; memory: Row }[];
  /** The ids of other memories in its text and its caveats. */
  mentions: string[];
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
  /** The command, the file or the matched words. */
  cause: string;
  /** What the agent was given; empty if that is not kept. */
  brief: string;
  recovery: boolean;
  mentions: string[];
}

interface Home extends Record<"waiting" | "recalled" | "commands" | "mistakes" | "lessons", Row[]> {
  rules: (Row & { content: string; guard: { check: string; on: boolean } })[];
  week: string[];
}

interface Changed {
  id: string;
  ids?: string[];
  notices: string[];
}

interface Answers {
  overview: Overview;
  list: { rows: Row[]; more: boolean };
  count: number;
  graph: Graph;
  memory: Details;
  home: Home;
  matching: string[];
  forgetting: {
    count: number;
    doomed: string[];
    others: { id: string; text: string }[];
    shown: string;
  };
  queue: Question[];
  sessions: Session[];
  session: Session & { events: SessionEvent[]; earlier: number };
}

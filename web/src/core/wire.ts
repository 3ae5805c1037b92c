// Code generated from the Go package wire by `go generate ./wire`. DO NOT EDIT.

/** Access is a device's role and its limits. */
export interface Access {
  role: Role;
  bots?: string[];
  rooms?: string[];
  runs?: boolean;
}

/** Action is what a rule does with a matching call. */
export type Action = "allow" | "ask" | "deny";

/** Answer is what a device sends for the request that its envelope names. */
export interface Answer {
  digest: Hash;
  choice: Choice;
  proof: Base64;
  replies?: string[][];
  values?: Base64;
  note?: string;
  stop?: boolean;
  passkey?: object;
}

/** Argument is one argument of a tool. */
export interface Argument {
  name: string;
  value: string;
  json?: boolean;
}

/** Ask is a request as its source states it. */
export interface Ask extends Asker {
  kind: Kind;
  subject?: Subject;
  tool?: Tool;
  edits?: FileEdit[];
  text: string;
  keep?: number;
  credentials?: string[];
  name?: string;
  fate?: string;
  problem?: string;
  cwd?: string;
  backend?: string;
  uncertain?: boolean;
  agent_home?: string;
  user_home?: string;
  why?: string;
  run?: string;
  said?: string;
  choices?: Choice[];
  covers?: string[];
  quorum?: number;
  questions?: Question[];
  action?: string;
  fields?: Field[];
  value_limits?: ValueLimit[];
  on_computer?: string;
  watch_only?: boolean;
  extendable?: boolean;
  repeatable?: boolean;
  takes_note?: boolean;
}

/** Asker is who asks. */
export interface Asker {
  source: Source;
  program?: string;
  profile?: string;
  bot?: string;
  room?: string;
  chat?: string;
  machine?: string;
}

/** Banner is what a notification says. */
export interface Banner {
  key: ID;
  kind?: Kind;
  title: string;
  place: string;
  text?: string;
  digest?: Hash;
  approve?: BannerApprove;
  run?: boolean;
  outcome?: Outcome;
  card?: Card;
}

/** BannerApprove is what Approve on a banner may do. */
export type BannerApprove = "direct" | "unlocked";

/** Bot is one named instance of an agent: one of its profiles, or the agent itself. */
export interface Bot {
  id: string;
  agent: Source;
  profile?: string;
  title: string;
  rule_gap?: string;
}

/** Bytes is binary data. */
export type Base64 = string;

/** Call is a device's request to its host. */
export interface Call {
  list?: ListCall;
  first_cards?: boolean;
  cards?: ID[];
  history?: Query;
  settings?: boolean;
  change?: Change;
  extend?: ID;
  again?: ID;
  runs?: RunsCall;
  stop?: Stop;
  invitation?: boolean;
  preview?: Rule;
  suggest?: SuggestCall;
  test?: boolean;
}

/** Card is an open request as one device gets it. */
export interface Card {
  request: string;
  rev: number;
  left: Millis;
  total: Millis;
  choices: Choice[] | null;
  passkey?: Choice[];
  grantable?: boolean;
  quorum?: number;
  approvals?: Voter[];
  rule?: string;
  context?: Context;
  stoppable?: boolean;
  handed?: boolean;
  progress?: string;
}

/** Challenge opens a connection. */
export interface Challenge {
  versions: number[];
  nonce: ID;
  relay: ID;
}

/** Change is an Edit together with its authorisation. */
export interface Change {
  token: ID;
  edit: string;
  passkey?: object;
}

/** Choice is what an answer decides. */
export type Choice = "always" | "answer" | "day" | "deny" | "hour" | "once" | "session" | "skip";

/** Code names a kind of refusal. */
export type Code = "address" | "changed" | "choice" | "failed" | "forged" | "gone" | "host_away" | "invitation" | "malformed" | "not_allowed" | "not_paired" | "passkey" | "replaced" | "stale" | "storage" | "taken" | "token" | "too_large" | "too_many" | "unknown_host" | "version" | (string & {});

/** Context is what led to a request. */
export interface Context {
  said?: string;
  words?: string;
  steps?: string[];
}

/** Control is a message between a client and its relay. */
export interface Control {
  challenge?: Challenge;
  hello?: Hello;
  welcome?: Welcome;
  refusal?: Refusal;
  roster?: Roster;
  open?: OpenSet;
  leave?: boolean;
  inspect?: ID;
  report?: Report;
  address?: PushAddress;
  resend?: boolean;
  duplicate?: boolean;
  presence?: Presence;
  lapsed?: ID;
  subscribe?: Subscription;
  test?: Test;
  push?: PushState;
}

/** Danger is one reason for which the safety net stops a call. */
export interface Danger {
  program: string;
  kind: DangerKind;
  words: string;
}

/** DangerKind is a kind of danger. */
export type DangerKind = "access" | "approvals" | "credential" | "data" | "download" | "files" | "hidden" | "history" | "leak" | "login" | "outage" | "release" | "startup" | "system";

/** Decision is one device's part in an entry. */
export interface Decision extends Voter {
  choice?: Choice;
  keys?: Keys;
  proof?: Base64;
  passkey?: boolean;
}

/** Device is a paired phone, browser or terminal. */
export interface Device extends Access {
  id: Party;
  name: string;
  keys?: Keys;
  paired?: string;
  clear_titles?: boolean;
  passkey?: Passkey;
  run_banners?: RunBanners;
  vouched?: boolean;
}

/** DeviceEdit changes those of a device's name, role and limits that it sets. */
export interface DeviceEdit {
  id: Party;
  name?: string;
  role?: Role;
  bots?: string[];
  rooms?: string[];
  runs?: boolean;
}

/** DeviceState is how a device can be reached. */
export interface DeviceState {
  id: Party;
  connected: boolean;
  push: PushState;
}

/** Edit is one change of settings. */
export interface Edit {
  self?: SelfEdit;
  leave?: boolean;
  add_passkey?: NewPasskey;
  invite?: Access;
  device?: DeviceEdit;
  remove?: Party;
  rules?: RulesEdit;
  add_rule?: Rule;
  remove_rule?: ID;
  profile?: ProfileEdit;
  revoke_grant?: ID;
  say?: Say;
}

/** Entry is one line of the record. */
export interface Entry extends Asker {
  seq: number;
  at: string;
  event: Event;
  id?: ID;
  kind?: Kind;
  subject?: Subject;
  text: string;
  tool?: Tool;
  paths?: string[];
  count?: number;
  shortened?: boolean;
  cwd?: string;
  risk?: Risk;
  digest?: Hash;
  outcome?: Outcome;
  detail?: string;
  decisions?: Decision[];
  rule?: string;
  key?: ID;
  prev?: Hash;
  hash?: Hash;
}

/** Error is a refusal that the app and the commands show as it is. */
export interface Fault {
  code: Code;
  message: string;
}

/** Event is what an entry of the record is about. */
export type Event = "automatic" | "blocked" | "change" | "refused" | "request" | "run";

/** Fact is one thing that a command touches: the Text of a script or a recipe, or Lines that name files or commits. */
export interface Fact {
  title: string;
  text?: string;
  lines?: string[];
  more?: number;
}

/** Field is one value that a request wants. */
export interface Field {
  name: string;
  prompt?: string;
  default?: string;
  required?: boolean;
  secret?: boolean;
}

/** FileDiff describes one file's part of the unified diff in a card's Text. */
export interface FileDiff {
  lines: number;
  added: number;
  removed: number;
  new?: boolean;
  note?: string;
}

/** FileEdit is a change to one file. */
export interface FileEdit {
  path: string;
  content?: string;
  replacements?: Replacement[];
  overwrite?: boolean;
  delete?: boolean;
  move_to?: string;
  shown?: FileDiff;
}

/** FileRead is a file as it was when it was read. */
export interface FileRead {
  path: string;
  sum: Hash;
}

/** Grant lets one bot run one exact command in one directory for a while. */
export interface Grant {
  id: ID;
  match: Hash;
  bot: string;
  text: string;
  cwd: string;
  by: Voter;
  until: string;
  left?: Millis;
}

/** Guard says that a call acts on Assent itself, or on the settings that decide what its agent asks about. */
export interface Guard {
  kind: GuardKind;
  reason: string;
}

/** GuardKind is what a call does to Assent or to its agent's approvals. */
export type GuardKind = "administers" | "loosens" | "touches";

/** Hash is a SHA-256 value. */
export type Hash = string;

/** Hello proves who a client is. */
export interface Hello {
  version: number;
  keys: Keys;
  host: Party;
  address: string;
  standby?: boolean;
  token?: string;
  signature: Base64;
}

/** ID names a request or a call: 128 random bits. */
export type ID = string;

/** Invited is an invitation that still works. */
export interface Invited {
  url: string;
  access: Access;
  expires_in: number;
}

/** Join asks the host to pair a device. */
export interface Join {
  secret?: ID;
  name?: string;
  cancel?: boolean;
}

/** Keys is a party's two public keys: first the key for encryption, and then the key for signatures. */
export type Keys = Base64;

/** Kind is what a request asks for. */
export type Kind = "approval" | "device" | "mcp" | "question" | "secret" | "sudo" | (string & {});

/** List is everything that waits for a device. */
export interface List {
  host: string;
  you: Device;
  embedded?: boolean;
  rev: number;
  cards: Card[] | null;
  rest?: ID[];
  results?: Result[];
  missed?: Missed[];
}

/** ListCall names the requests that a device believes to be open, so that the host can send the outcome of any that has ended. */
export interface ListCall {
  known?: ID[];
}

/** Millis is a duration in milliseconds. */
export type Millis = number;

/** Missed is a request that expired, or whose answer was never confirmed. */
export interface Missed extends Asker {
  id: ID;
  at: string;
  kind: Kind;
  text: string;
  outcome: Outcome;
  again?: boolean;
}

/** Mode is how often an agent asks. */
export type Mode = "manual" | "off" | "smart";

/** NewPasskey gives a device its passkey, in place of any earlier one. */
export interface NewPasskey {
  origin: string;
  attestation: object | null;
}

/** Notice is news from a host. */
export interface Notice {
  rev: number;
  text?: string;
  run?: ID;
  removed?: boolean;
  moved?: string;
}

/** OpenSet is every request that waits on a host. */
export interface OpenSet {
  ids: ID[] | null;
}

/** Outcome is how a request ended. */
export type Outcome = "answered" | "approved" | "denied" | "elsewhere" | "expired" | "failed" | "skipped" | "unconfirmed" | "withdrawn";

/** Page is a part of the record, newest first. */
export interface Page {
  entries: Entry[];
  more?: boolean;
  newest?: number;
  bots?: Bot[];
}

/** Party names a host or a device: the hash of its public keys. */
export type Party = Hash;

/** Passkey is a WebAuthn credential. */
export interface Passkey {
  id: Base64;
  origin: string;
  credential?: object;
}

/** Presence tells a device whether its host is connected, and whether the device is on the host's roster. */
export interface Presence {
  online: boolean;
  member: boolean;
}

/** Preview shows what a rule would have decided for the latest calls in the record. */
export interface Preview {
  tried: number;
  matched: number;
  matches?: Entry[];
}

/** Profile is the approval settings of one profile of an agent. */
export interface Profile {
  agent?: Source;
  name: string;
  title: string;
  mode: Mode;
  timeout?: number;
  allowlist?: string[];
  warnings?: string[];
  safeguards?: string[];
  fault?: string;
}

/** ProfileEdit changes those settings of a profile that it sets. */
export interface ProfileEdit {
  agent?: Source;
  name: string;
  mode?: Mode;
  timeout?: number;
  revoke?: string;
}

/** Push is the data that a push carries. */
export interface Push {
  event: PushEvent;
  host: Party;
  id: ID;
  banner?: Base64;
  left?: Millis;
  waiting: number;
}

/** PushAddress is where to push to a device. */
export interface PushAddress {
  device: Party;
  subscription: Subscription;
}

/** PushEvent is why a push is sent. */
export type PushEvent = "lapsed" | "notice" | "reminder" | "request" | "settled" | "test";

/** PushState says whether pushes to a device work. */
export interface PushState {
  service?: Service;
  dropped?: boolean;
  fault?: string;
}

/** Query asks for a page of the record. */
export interface Query {
  search?: string;
  details?: boolean;
  outcome?: string;
  bot?: string;
  before?: number;
  after?: number;
  limit?: number;
  bots?: boolean;
}

/** Question is one of the questions in a request. */
export interface Question {
  text: string;
  choices?: string[];
  multi?: boolean;
  choices_only?: boolean;
}

/** Refusal says that the relay did not accept a hello, or the message with this id. */
export interface Refusal extends Fault {
  id?: ID;
}

/** Replacement puts New in place of the text Old, which occurs once unless All is set. */
export interface Replacement {
  old: string;
  new: string;
  all?: boolean;
}

/** Reply is the host's response to a call, a join or an answer. */
export interface Reply {
  error?: Fault;
  pending?: boolean;
  offered?: Access;
  counted?: boolean;
  list?: List;
  runs?: RunList;
  page?: Page;
  settings?: Settings;
  invited?: Invited;
  banner?: Base64;
  preview?: Preview;
  patterns?: string[];
  first_cards?: Card[];
}

/** Report is what a relay knows of a host's devices. */
export interface Report {
  id: ID;
  devices: DeviceState[] | null;
  services: Service[] | null;
}

/** Request is the part of a card that never changes, and that its digest covers. */
export interface Request extends Ask {
  id: ID;
  key: ID;
  review?: Review;
  reviewing?: boolean;
  seal_to?: Base64;
  device?: Device;
}

/** Result tells devices how a request ended. */
export interface Result {
  id: ID;
  outcome: Outcome;
  choice?: Choice;
  by?: Voter[];
  proof?: Base64;
  detail?: string;
}

/** Review is what a command does and how risky that is. */
export interface Review {
  verdict: Verdict;
  risk: Risk;
  reasons: string[] | null;
  marks?: Span[];
  must_ask: boolean;
  dangers?: Danger[];
  rule?: string;
  guard?: Guard;
  facts?: Fact[];
  read?: FileRead[];
}

/** Risk is how much a mistaken approval could cost. */
export type Risk = "high" | "low" | "medium";

/** Role is what a device may do. */
export type Role = "approver" | "owner" | "viewer";

/** Roster is every device of a host. */
export interface Roster {
  devices: Party[] | null;
}

/** Rule is an owner's standing order to ask about, allow or deny the calls that match a pattern. */
export interface Rule {
  id?: ID;
  action: Action;
  target: Target;
  pattern: string;
  parts?: string[];
  bot?: string;
  cwd?: string;
  quorum?: number;
  passkey?: boolean;
  by?: Voter;
}

/** Rules are the owners' rules for a host. */
export interface Rules {
  high_risk_quorum?: number;
  bot_quorum?: Record<string, number>;
  passkey?: boolean;
  ask_sudo?: boolean;
  askpass?: boolean;
  no_safety_net?: string[];
  approve_harmless?: string[];
  ask_unattended?: boolean;
  list?: Rule[];
}

/** RulesEdit changes only the fields of Rules that it sets, so that an owner with an outdated screen does not undo other changes. */
export interface RulesEdit {
  high_risk_quorum?: number;
  bot_quorum?: Record<string, number>;
  passkey?: boolean;
  ask_sudo?: boolean;
  askpass?: boolean;
  safety_net?: Record<string, boolean>;
  ask_unattended?: boolean;
  approve_harmless?: Record<string, boolean>;
}

/** Run is one conversation of a bot, as a device is shown it. */
export interface Run extends Asker, RunControls {
  id: ID;
  cwd?: string;
  state: RunState;
  age: Millis;
  task?: string;
  step?: string;
  last?: string;
  cause?: string;
  steps?: string[];
  stopping?: boolean;
  stalled?: ID;
}

/** RunBanners is when a device gets a banner for the end of a turn. */
export type RunBanners = "always" | "never" | "away";

/** RunControls is what a device can do with a run. */
export interface RunControls {
  stop?: StopWay;
  reply?: boolean;
  no_reply?: string;
}

/** RunList answers a RunsCall. */
export interface RunList {
  rev: number;
  ids?: ID[];
  changed?: Run[];
}

/** RunState is the state of a run. */
export type RunState = "failed" | "finished" | "gone" | "stopped" | "waiting" | "working";

/** RunsCall asks for the runs that have changed since After, which is the Rev of an earlier reply. */
export interface RunsCall {
  after?: number;
  whole?: ID;
  all_whole?: boolean;
}

/** Say is an owner's message to a run. */
export interface Say {
  run: ID;
  text: string;
  rev: number;
}

/** SelfEdit is what a device sets for itself. */
export interface SelfEdit {
  clear_titles?: boolean;
  run_banners?: RunBanners;
}

/** Service is a push service. */
export type Service = "apns" | "fcm" | "webpush";

/** Settings is the part of a host's settings that a device may see. */
export interface Settings {
  token: ID;
  devices: Device[];
  rules: Rules;
  profiles?: Profile[];
  bots?: Bot[];
  grants?: Grant[];
  warnings?: string[];
}

/** Source is the sort of program that asks. */
export type Source = "askpass" | "demo" | "host" | "script" | (string & {});

/** Span is a range of a text, in bytes of UTF-8. */
export interface Span {
  start: number;
  end: number;
}

/** Stop ends the present turn of one run, or of all. */
export interface Stop {
  run?: ID;
  rev: number;
}

/** StopWay is how an agent stops a turn. */
export type StopWay = "interrupt" | "refuse";

/** Subject is what an approval is about. */
export type Subject = "command" | "edit" | "text" | "tool";

/** Subscription is where and how to push to a device. */
export interface Subscription {
  service?: Service;
  endpoint?: string;
  p256dh?: Base64;
  auth?: Base64;
  vapid?: Base64;
  app?: string;
  token?: string;
  installation?: string;
  sandbox?: boolean;
  generic?: boolean;
  remind?: boolean;
}

/** SuggestCall is a command, and where it would run. */
export interface SuggestCall {
  text: string;
  cwd?: string;
}

/** Target is what the pattern of a rule is compared with. */
export type Target = "command" | "path" | "tool";

/** Test asks the relay to push Banner, which the host has sealed for this id in reply to Call.Test. */
export interface Test {
  id: ID;
  banner: Base64;
}

/** Tool is one call of an agent's tool. */
export interface Tool {
  server?: string;
  name: string;
  input?: object;
  arguments?: Argument[];
}

/** ValueLimit describes values that would not reach their destination exactly as they were given. */
export interface ValueLimit {
  pattern: string;
  reason: string;
  fields?: string[];
}

/** Values maps a field's name to a password, a secret or a setting. */
export type Values = Record<string, string>;

/** Verdict is what a review concludes about a command. */
export type Verdict = "approve" | "defer" | "deny" | "escalate";

/** Voter is a device that decided. */
export interface Voter {
  id: Party;
  name: string;
}

/** Welcome admits a connection. */
export interface Welcome extends Presence {
  host_keys: Keys;
  push: PushState;
}

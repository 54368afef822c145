// Made from docs/protocol.schema.json by `npm run types`. Do not edit it.

export type PlayerName = string;
export type Bytes32 = string;
export type Passcode = string;
export type Request =
  | "ping"
  | {
      say: Text500;
    }
  | {
      hall: HallRequest;
    }
  | {
      records: Query;
    }
  | {
      battleships: BattleshipsRequest;
    }
  | {
      combat: CombatRequest;
    }
  | {
      village: VillageRequest;
    }
  | "sync"
  | {
      access: AccessRequest;
    }
  | {
      melee: BoutRequest;
    }
  | {
      analysis: AnalysisRequest;
    }
  | {
      moderation: ModerationRequest;
    };
export type Text500 = string;
export type HallRequest =
  | {
      play: {
        terms: Terms;
      };
    }
  | {
      invite: {
        terms: Terms;
      };
    }
  | {
      join: {
        code: InviteCode;
      };
    }
  | {
      challenge: {
        name: PlayerName;
        terms: Terms;
      };
    }
  | {
      accept: {
        name: PlayerName | null;
      };
    }
  | {
      decline: {
        name: PlayerName | null;
      };
    }
  | {
      bot: {
        level: Level;
        terms: Terms;
      };
    }
  | {
      watch: {
        name: PlayerName;
      };
    }
  | {
      arena: {
        name: Name | null;
      };
    }
  | {
      bout: {
        kind: Kind;
        seats: number | null;
        bots: number | null;
      };
    }
  | "village"
  | "leave"
  | "who"
  | "games"
  | "arenas"
  | {
      seek: {
        terms: Terms;
        people: boolean;
        stay: boolean;
      };
    }
  | {
      offer: {
        name: PlayerName | null;
        terms: Terms;
        visibility: Visibility;
      };
    }
  | "cancel"
  | "overview"
  | "park"
  | {
      resume: {
        name: PlayerName | null;
      };
    }
  | "own_games"
  | {
      tell: {
        name: PlayerName;
        text: Text500;
      };
    }
  | {
      read: {
        id: number;
      };
    }
  | {
      ignore: {
        name: PlayerName;
      };
    }
  | {
      unignore: {
        name: PlayerName;
      };
    }
  | {
      tournament: TournamentRequest;
    }
  | {
      melee: {
        kind: Kind;
        seats: number | null;
        bots: number | null;
        private: boolean;
      };
    }
  | {
      join_melee: {
        code: InviteCode;
        kind: Kind;
      };
    }
  | {
      named_village: {
        name: Name;
      };
    }
  | "villages"
  | {
      report: {
        name: PlayerName;
        reason: Text500;
      };
    }
  | {
      delete_village: {
        name: Name;
      };
    }
  | {
      delete_arena: {
        name: Name;
      };
    }
  | {
      resume_game: {
        game: GameId;
      };
    }
  | {
      watch_game: {
        game: GameId;
      };
    }
  | {
      series: {
        name: PlayerName | null;
        terms: Terms;
        visibility: Visibility;
        games: BestOf;
      };
    }
  | "tournaments"
  | {
      private_village: {
        name: Name;
      };
    }
  | {
      private_arena: {
        name: Name;
      };
    }
  | {
      set_private: {
        private: boolean;
      };
    };
export type Clock =
  | "off"
  | {
      seconds: number;
    };
export type First = "random" | "me" | "them";
export type InviteCode = string;
export type Level = "easy" | "normal" | "hard";
export type Name = string;
export type Kind = "basic" | "warrior" | "wizard" | "alien";
export type Visibility = "private" | "public" | "rated";
export type TournamentRequest =
  | {
      new: {
        format: Format;
        terms: Terms;
      };
    }
  | {
      watch: {
        code: InviteCode;
      };
    }
  | "standings"
  | "leave"
  | "start"
  | {
      remove: {
        name: PlayerName;
      };
    }
  | "cancel"
  | {
      say: {
        text: Text500;
      };
    }
  | {
      hold: {
        format: Format;
        terms: Terms;
        options: TournamentOptions;
      };
    }
  | {
      award: {
        name: PlayerName;
      };
    }
  | {
      rest: {
        resting: boolean;
      };
    }
  | "details"
  | {
      results: {
        from: number;
      };
    }
  | "finish";
export type Format = "knockout" | "round_robin" | "swiss";
export type BestOf = number;
export type Query =
  | {
      stats: {
        name: PlayerName | null;
      };
    }
  | "top"
  | {
      history: {
        before: number | null;
      };
    }
  | {
      score: {
        name: PlayerName;
      };
    }
  | {
      record: {
        game: GameId | null;
      };
    }
  | {
      history_of: {
        name: PlayerName;
        before: number | null;
      };
    }
  | {
      record_of: {
        name: PlayerName;
        game: GameId;
      };
    }
  | {
      profile: {
        name: PlayerName | null;
      };
    }
  | "top_bots";
export type BattleshipsRequest =
  | {
      place: {
        ship: ShipId | null;
        at: Placement;
      };
    }
  | "random"
  | "clear"
  | "ready"
  | {
      fire: {
        number: number;
        squares: Square[];
      };
    }
  | "resign"
  | "claim"
  | "reset"
  | "rematch";
export type ShipId = number;
export type Placement = string;
export type Square = string;
export type CombatRequest =
  | {
      spawn: {
        characters: Character[];
      };
    }
  | {
      act: {
        orders: Order[];
      };
    }
  | "status"
  | {
      script: {
        from: number;
      };
    }
  | "reset"
  | "resign"
  | {
      share: {
        name: PlayerName;
        allowed: boolean;
      };
    }
  | "colleagues";
export type Strength = number;
export type Action =
  | "speak"
  | "display_health"
  | {
      attack: Name;
    }
  | "find_weapon"
  | "find_potion"
  | "use_potion";
export type VillageRequest =
  | {
      list: {
        from: number;
        count: number;
      };
    }
  | {
      find: {
        name: Name;
      };
    }
  | {
      info: {
        id: NpcId;
      };
    }
  | {
      talk: {
        id: NpcId;
      };
    }
  | {
      walk: {
        id: NpcId;
        heading: Heading;
      };
    }
  | {
      create: {
        npc: Npc;
      };
    }
  | {
      edit: {
        id: NpcId;
        npc: Npc;
      };
    }
  | {
      remove: {
        id: NpcId;
      };
    }
  | "map"
  | {
      check: {
        names: Name[];
      };
    }
  | {
      import: {
        npcs: Npc[];
      };
    }
  | {
      export: {
        after: NpcId;
      };
    }
  | {
      match: {
        words: Name;
      };
    }
  | {
      amend: {
        id: NpcId;
        edits: Edit[];
      };
    }
  | {
      update: {
        npcs: Npc[];
        apply: boolean;
      };
    }
  | {
      search: {
        text: Text500;
      };
    }
  | "restore"
  | {
      share: {
        name: PlayerName;
        allowed: boolean;
      };
    }
  | "colleagues"
  | {
      around: {
        id: NpcId;
        steps: number;
      };
    }
  | {
      copy: {
        after: NpcId;
      };
    }
  | {
      merge: {
        copies: NpcCopy[];
        apply: boolean;
        force: boolean;
      };
    }
  | {
      revise: {
        id: NpcId;
        from: Npc;
        to: Npc;
        force: boolean;
      };
    }
  | {
      changes: {
        npc: Name | null;
        before: number | null;
      };
    }
  | {
      revert: {
        number: number;
        force: boolean;
      };
    };
export type NpcId = number;
export type Heading = "up" | "down" | "left" | "right";
export type Text100 = string;
export type DialogueOrder = "sequential" | "random";
export type Text300 = string;
export type Dialogue = Text300[];
export type Edit =
  | {
      name: Name;
    }
  | {
      race: Text100;
    }
  | {
      x: number;
    }
  | {
      y: number;
    }
  | {
      order: DialogueOrder;
    }
  | {
      line: {
        number: number;
        text: Text300;
      };
    }
  | {
      add_line: {
        number: number | null;
        text: Text300;
      };
    }
  | {
      drop_line: {
        number: number;
      };
    }
  | {
      dialogue: Dialogue;
    };
export type Revision = string;
export type AccessRequest = "gateways" | "passcode" | "reset";
export type BoutRequest =
  | {
      choose: {
        round: number;
        choice: Move;
      };
    }
  | "resign"
  | {
      rematch: {
        kind: Kind | null;
      };
    };
export type Move =
  | {
      attack: BoutSeat;
    }
  | {
      feint: BoutSeat;
    }
  | "guard"
  | "find"
  | "drink"
  | "speak";
export type BoutSeat = number;
export type AnalysisRequest =
  | "charts"
  | "hint"
  | {
      heat_map: {
        game: GameId;
        side: Side;
        turns: number;
      };
    }
  | {
      review: {
        game: GameId;
        side: Side;
      };
    };
export type Side = number;
export type ModerationRequest =
  | "reports"
  | {
      resolve: {
        id: number;
      };
    }
  | {
      kick: {
        name: PlayerName;
      };
    }
  | {
      mute: {
        name: PlayerName;
        seconds: number | null;
        reason: Text500 | null;
      };
    }
  | {
      unmute: {
        name: PlayerName;
      };
    }
  | {
      ban: {
        name: PlayerName;
        seconds: number | null;
        reason: Text500 | null;
        address: boolean;
      };
    }
  | {
      unban: {
        name: PlayerName;
      };
    };
export type ServerMessage =
  | {
      goodbye: Refusal;
    }
  | {
      welcome: Welcome;
    }
  | {
      ping: {};
    }
  | {
      reply: {
        id: number;
        reply: Reply;
      };
    }
  | {
      refused: {
        id: number;
        refusal: Refusal;
      };
    }
  | {
      event: Event;
    }
  | {
      redeemed: {
        name: PlayerName;
      };
    };
export type Code =
  | "version"
  | "malformed"
  | "too_large"
  | "tls_required"
  | "name_taken"
  | "name_in_use"
  | "replaced"
  | "kicked"
  | "banned"
  | "muted"
  | "shutting_down"
  | "timed_out"
  | "rate_limited"
  | "limit"
  | "storage"
  | "internal"
  | "wrong_place"
  | "not_found"
  | "not_yours"
  | "duplicate"
  | "out_of_turn"
  | "illegal"
  | "stale";
export type Reply =
  | "done"
  | {
      hall: HallReply;
    }
  | {
      combat: CombatReply;
    }
  | {
      village: VillageReply;
    }
  | {
      access: AccessReply;
    }
  | {
      analysis: AnalysisReply;
    }
  | {
      moderation: ModerationReply;
    };
export type HallReply =
  | {
      who: ListingOfPresence;
    }
  | {
      games: ListingOfOpenGame;
    }
  | {
      arenas: ListingOfOpenArena;
    }
  | {
      stats: Stats;
    }
  | {
      top: Stats[];
    }
  | {
      history: PastGame[];
    }
  | {
      score: Score;
    }
  | {
      record: {
        you: Side;
        record: GameRecord;
      };
    }
  | {
      overview: Overview;
    }
  | {
      own_games: OwnGame[];
    }
  | {
      told: {
        name: PlayerName;
        kept: boolean;
      };
    }
  | {
      profile: Profile;
    }
  | {
      standings: TournamentView;
    }
  | {
      villages: OpenVillage[];
    }
  | {
      tournaments: ListingOfOpenTournament;
    }
  | {
      details: {
        view: TournamentView;
        details: TournamentDetails;
      };
    }
  | {
      results: {
        tournament: Tournament;
        total: number;
      };
    };
export type Place = "hall" | "playing" | "watching" | "arena" | "bout" | "village";
export type Ending =
  | {
      won: {
        winner: Side;
        by: Victory;
      };
    }
  | {
      aborted: Abort;
    };
export type Victory = "fleet_sunk" | "resignation" | "time" | "abandonment";
export type Abort = "unplaced" | "reset" | "left" | "idle";
export type Outcome =
  | ("miss" | "hit")
  | {
      sunk: ShipId;
    };
export type GameState = "your_turn" | "won" | "lost" | "aborted" | "their_turn";
export type TournamentStage = "open" | "running" | "over";
export type PairingOutcome =
  | {
      won: Side;
    }
  | {
      walkover: Side;
    }
  | "no_show";
export type TournamentId = string;
export type CombatReply =
  | {
      status: ArenaView;
    }
  | {
      script: {
        clearings: number;
        orders: Order[];
      };
    }
  | {
      colleagues: PlayerName[];
    };
export type Deed =
  | {
      speaks: Kind;
    }
  | "is_silent"
  | {
      shows_health: number;
    }
  | {
      attacks: Name;
    }
  | "collects_weapon"
  | "collects_potion"
  | "uses_potion"
  | "is_dead"
  | "has_no_potion"
  | "cannot_carry_weapons"
  | "cannot_carry_potions";
export type VillageReply =
  | {
      page: Page;
    }
  | {
      npc: Details;
    }
  | {
      map: VillageMap;
    }
  | {
      checked: {
        taken: boolean[];
        room_for_you: number;
        room_in_village: number;
      };
    }
  | {
      imported: {
        created: number;
      };
    }
  | {
      exported: {
        npcs: Npc[];
        last: NpcId;
      };
    }
  | {
      compared: Difference[];
    }
  | {
      found: {
        total: number;
        items: Finding[];
      };
    }
  | {
      colleagues: PlayerName[];
    }
  | {
      copies: {
        copies: NpcCopy[];
        last: NpcId;
      };
    }
  | {
      changes: {
        changes: Change[];
        more: boolean;
      };
    };
export type Difference =
  | ("same" | "new")
  | {
      changed: Field[];
    }
  | "not_yours"
  | {
      resembles: Name;
    }
  | "outdated"
  | "removed"
  | {
      conflict: Field[];
    };
export type Field =
  | "name"
  | "race"
  | "position"
  | "order"
  | {
      line: number;
    }
  | "dialogue"
  | "maker";
export type ChangeKind = "added" | "edited" | "removed";
export type AccessReply =
  | {
      gateways: Gateways;
    }
  | {
      passcode: {
        code: Passcode;
        seconds: number;
      };
    }
  | {
      reset: {
        dropped: number;
      };
    };
export type PlainAccess = "off" | "local" | "anywhere";
export type AnalysisReply =
  | {
      charts: Charts;
    }
  | {
      heat_map: HeatMap;
    }
  | {
      review: Review;
    };
export type ModerationReply =
  | {
      reports: ListingOfPlayerReport;
    }
  | {
      acted: string;
    };
export type Event =
  | {
      room: RoomEvent;
    }
  | {
      hall: HallEvent;
    }
  | {
      battleships: BattleshipsEvent;
    }
  | {
      arena: ArenaEvent;
    }
  | {
      bout: Retired;
    }
  | {
      village: VillageEvent;
    }
  | {
      notice: Notice;
    }
  | {
      melee: BoutEvent;
    };
export type RoomEvent =
  | {
      said: {
        name: PlayerName;
        text: Text500;
      };
    }
  | {
      arrived: {
        name: PlayerName;
      };
    }
  | {
      departed: {
        name: PlayerName;
      };
    }
  | {
      away: {
        name: PlayerName;
        for_seconds: number;
      };
    }
  | {
      back: {
        name: PlayerName;
      };
    }
  | {
      privacy: {
        private: boolean;
      };
    };
export type HallEvent =
  | {
      snapshot: {
        waiting: Waiting | null;
      };
    }
  | {
      declined: {
        name: PlayerName;
      };
    }
  | {
      challenged: {
        by: Identity;
        terms: Terms;
      };
    }
  | {
      knocked: {
        by: Identity;
      };
    }
  | {
      withdrawn: {
        name: PlayerName;
      };
    }
  | {
      notice: Retired;
    }
  | {
      awaiting: {
        waiting: Waiting | null;
      };
    }
  | {
      gave_up: {
        waiting: Waiting;
      };
    }
  | {
      offered: {
        by: Identity;
        terms: Terms;
        visibility: Visibility;
      };
    }
  | {
      seeking: Seek;
    }
  | {
      gathering: Gathering;
    }
  | {
      sought: {
        name: PlayerName;
      };
    }
  | {
      parked: {
        name: PlayerName;
      };
    }
  | {
      called: OwnGame;
    }
  | {
      told: {
        from: PlayerName;
        text: Text500;
        in_game: boolean;
        kept: Kept | null;
      };
    }
  | {
      ignoring: {
        names: string[];
      };
    }
  | {
      tournament: TournamentEvent;
    }
  | {
      series: {
        by: PlayerName;
        games: BestOf;
      };
    };
export type Waiting =
  | {
      opponent: {
        terms: Terms;
      };
    }
  | {
      guest: {
        code: InviteCode;
        terms: Terms;
      };
    }
  | {
      answer: {
        name: PlayerName;
      };
    }
  | {
      permission: {
        name: PlayerName;
      };
    }
  | {
      fighters: {
        missing: number;
        bots_in_seconds: number | null;
      };
    }
  | {
      friends: {
        code: InviteCode;
        missing: number;
      };
    };
export type TournamentEvent =
  | {
      member: TournamentView;
    }
  | {
      left: {
        removed: boolean;
      };
    }
  | {
      entered: {
        who: Identity;
      };
    }
  | {
      withdrew: {
        name: PlayerName;
      };
    }
  | {
      started: {
        players: number;
      };
    }
  | {
      paired: {
        round: number;
        opponent: PlayerName;
      };
    }
  | {
      delayed: {
        name: PlayerName;
        seconds: number;
      };
    }
  | {
      game: Pairing;
    }
  | {
      said: {
        name: PlayerName;
        text: Text500;
      };
    }
  | {
      over: TournamentView;
    }
  | "cancelled"
  | {
      options: TournamentOptions;
    }
  | {
      round: {
        round: number;
        rounds: number;
      };
    }
  | {
      bye: {
        round: number;
        name: PlayerName;
      };
    }
  | {
      resting: {
        name: PlayerName;
        resting: boolean;
      };
    }
  | {
      score: {
        round: number;
        /**
         * @minItems 2
         * @maxItems 2
         */
        players: [PlayerName, PlayerName];
        /**
         * @minItems 2
         * @maxItems 2
         */
        wins: [number, number];
      };
    }
  | {
      awarded: {
        round: number;
        name: PlayerName;
      };
    }
  | {
      last: {
        round: number;
      };
    };
export type BattleshipsEvent =
  | {
      snapshot: MatchView;
    }
  | {
      arranged: {
        ships: (Placement | null)[];
      };
    }
  | {
      readied: {
        side: Side;
      };
    }
  | {
      started: {
        /**
         * @minItems 2
         * @maxItems 2
         */
        commitments: [Bytes32, Bytes32];
        due: Due;
      };
    }
  | {
      fired: {
        turn: Turn;
        due: Due | null;
      };
    }
  | {
      warned: {
        sides: Side[];
        seconds: number;
      };
    }
  | {
      offered: {
        side: Side;
      };
    }
  | {
      revealed: {
        /**
         * @minItems 2
         * @maxItems 2
         */
        fleets: [Reveal, Reveal];
      };
    }
  | {
      ended: {
        ending: Ending;
      };
    }
  | {
      scored: {
        score: Score;
        rating: RatingChange | null;
      };
    }
  | {
      left: {
        side: Side;
      };
    }
  | {
      series: {
        games: BestOf;
        /**
         * @minItems 2
         * @maxItems 2
         */
        wins: [number, number];
      };
    };
export type Stage =
  | {
      placing: {
        /**
         * @minItems 2
         * @maxItems 2
         */
        ready: [boolean, boolean];
      };
    }
  | {
      battle: Due;
    }
  | {
      over: Ending;
    };
export type ArenaEvent =
  | {
      snapshot: ArenaView;
    }
  | {
      spawned: {
        owner: PlayerName;
        profile: Character;
      };
    }
  | {
      acted: Line;
    }
  | {
      cleared: {
        clearings: number;
      };
    };
export type VillageEvent =
  | {
      snapshot: Page;
    }
  | {
      created: {
        by: PlayerName;
        npcs: Entry[];
      };
    }
  | {
      spoke: {
        npc: Entry;
        to: PlayerName;
        line: Text300;
      };
    }
  | {
      walked: {
        npc: Entry;
        by: PlayerName;
        heading: Heading;
        to: Position;
      };
    }
  | {
      edited: {
        npc: Entry;
        by: PlayerName;
      };
    }
  | {
      removed: {
        npc: Entry;
        by: PlayerName | null;
      };
    }
  | {
      named_snapshot: {
        name: Name;
        maker: PlayerName;
        page: Page;
      };
    };
export type Notice =
  | {
      announcement: {
        text: Text500;
      };
    }
  | {
      paused: {
        cause: string;
      };
    }
  | "resumed"
  | "room_closed"
  | "room_failed"
  | {
      went_offline: {
        name: PlayerName;
      };
    }
  | "match_over"
  | "invite_expired"
  | {
      bout_cancelled: {
        refusal: Refusal;
      };
    }
  | {
      pairing_delayed: {
        seconds: number;
      };
    }
  | {
      not_kept: {
        refusal: Refusal;
      };
    }
  | {
      motd: {
        text: Text500;
      };
    }
  | {
      muted: {
        refusal: Refusal;
      };
    }
  | "put_out"
  | {
      moderator: {
        appointed: boolean;
      };
    };
export type BoutEvent =
  | {
      snapshot: BoutView;
    }
  | {
      chosen: {
        seat: BoutSeat;
      };
    }
  | {
      resolved: {
        report: Report;
        late: BoutSeat[];
        now: BoutView;
      };
    }
  | {
      withdrew: {
        seat: BoutSeat;
        timed_out: boolean;
        now: BoutView;
      };
    }
  | {
      warned: {
        seconds: number;
      };
    }
  | {
      offered: {
        seat: BoutSeat;
        stands: boolean;
      };
    }
  | {
      left: {
        seat: BoutSeat;
      };
    };
export type Win = "last_standing" | "on_points";
export type Strike = ("attack" | "feint") | "counter";
export type Game =
  | {
      running: {
        view: MatchView;
        charts: Charts;
      };
    }
  | {
      finished: FinishedGame;
    };
export type Invitation =
  | {
      match: {
        host: Identity;
        terms: Terms;
        visibility: Visibility;
        games: BestOf;
      };
    }
  | {
      bout: Gathering;
    }
  | {
      tournament: Tournament;
    };

export interface Definitions {
  Hello?: Hello;
  PlayerName?: PlayerName;
  Bytes32?: Bytes32;
  Redeem?: Redeem;
  Passcode?: Passcode;
  Call?: Call;
  Request?: Request;
  Text500?: Text500;
  HallRequest?: HallRequest;
  Terms?: Terms;
  Ruleset?: Ruleset;
  Clock?: Clock;
  First?: First;
  InviteCode?: InviteCode;
  Level?: Level;
  Name?: Name;
  Kind?: Kind;
  Visibility?: Visibility;
  TournamentRequest?: TournamentRequest;
  Format?: Format;
  TournamentOptions?: TournamentOptions;
  BestOf?: BestOf;
  GameId?: GameId;
  Query?: Query;
  BattleshipsRequest?: BattleshipsRequest;
  ShipId?: ShipId;
  Placement?: Placement;
  Square?: Square;
  CombatRequest?: CombatRequest;
  Character?: Character;
  Strength?: Strength;
  Order?: Order;
  Action?: Action;
  VillageRequest?: VillageRequest;
  NpcId?: NpcId;
  Heading?: Heading;
  Npc?: Npc;
  Text100?: Text100;
  Position?: Position;
  DialogueOrder?: DialogueOrder;
  Dialogue?: Dialogue;
  Text300?: Text300;
  Edit?: Edit;
  NpcCopy?: NpcCopy;
  Revision?: Revision;
  AccessRequest?: AccessRequest;
  BoutRequest?: BoutRequest;
  Move?: Move;
  BoutSeat?: BoutSeat;
  AnalysisRequest?: AnalysisRequest;
  Side?: Side;
  ModerationRequest?: ModerationRequest;
  ServerMessage?: ServerMessage;
  Refusal?: Refusal;
  Code?: Code;
  Welcome?: Welcome;
  Identity?: Identity;
  Limits?: Limits;
  Reply?: Reply;
  HallReply?: HallReply;
  ListingOfPresence?: ListingOfPresence;
  Presence?: Presence;
  Place?: Place;
  ListingOfOpenGame?: ListingOfOpenGame;
  OpenGame?: OpenGame;
  ListingOfOpenArena?: ListingOfOpenArena;
  OpenArena?: OpenArena;
  Stats?: Stats;
  PastGame?: PastGame;
  Ending?: Ending;
  Victory?: Victory;
  Abort?: Abort;
  Score?: Score;
  GameRecord?: GameRecord;
  Turn?: Turn;
  Shot?: Shot;
  Outcome?: Outcome;
  Reveal?: Reveal;
  Overview?: Overview;
  ListingOfIdentity?: ListingOfIdentity;
  ListingOfSeek?: ListingOfSeek;
  Seek?: Seek;
  Rating?: Rating;
  Gathering?: Gathering;
  OwnGame?: OwnGame;
  GameState?: GameState;
  Profile?: Profile;
  TournamentView?: TournamentView;
  TournamentStage?: TournamentStage;
  Standing?: Standing;
  Pairing?: Pairing;
  PairingOutcome?: PairingOutcome;
  OpenVillage?: OpenVillage;
  ListingOfOpenTournament?: ListingOfOpenTournament;
  OpenTournament?: OpenTournament;
  TournamentDetails?: TournamentDetails;
  TournamentRow?: TournamentRow;
  Tournament?: Tournament;
  TournamentId?: TournamentId;
  TournamentGame?: TournamentGame;
  CombatReply?: CombatReply;
  ArenaView?: ArenaView;
  Fighter?: Fighter;
  Line?: Line;
  Deed?: Deed;
  VillageReply?: VillageReply;
  Page?: Page;
  Entry?: Entry;
  Details?: Details;
  VillageMap?: VillageMap;
  Mark?: Mark;
  Difference?: Difference;
  Field?: Field;
  Finding?: Finding;
  Change?: Change;
  NpcChange?: NpcChange;
  ChangeKind?: ChangeKind;
  Revised?: Revised;
  AccessReply?: AccessReply;
  Gateways?: Gateways;
  PlainAccess?: PlainAccess;
  AnalysisReply?: AnalysisReply;
  Charts?: Charts;
  HeatMap?: HeatMap;
  Review?: Review;
  ReviewedShot?: ReviewedShot;
  ModerationReply?: ModerationReply;
  ListingOfPlayerReport?: ListingOfPlayerReport;
  PlayerReport?: PlayerReport;
  Event?: Event;
  RoomEvent?: RoomEvent;
  HallEvent?: HallEvent;
  Waiting?: Waiting;
  Retired?: Retired;
  Kept?: Kept;
  TournamentEvent?: TournamentEvent;
  BattleshipsEvent?: BattleshipsEvent;
  MatchView?: MatchView;
  Stage?: Stage;
  Due?: Due;
  Seat?: Seat;
  RatingChange?: RatingChange;
  ArenaEvent?: ArenaEvent;
  VillageEvent?: VillageEvent;
  Notice?: Notice;
  BoutEvent?: BoutEvent;
  BoutView?: BoutView;
  SeatView?: SeatView;
  Win?: Win;
  Report?: Report;
  Blow?: Blow;
  Strike?: Strike;
  Game?: Game;
  FinishedGame?: FinishedGame;
  ListingOfLiveGame?: ListingOfLiveGame;
  LiveGame?: LiveGame;
  Player?: Player;
  Top?: Top;
  Ranked?: Ranked;
  Invitation?: Invitation;
  Setup?: Setup;
  Settings?: Settings;
  UploadOfNpcCopy?: UploadOfNpcCopy;
  UploadOfCharacter?: UploadOfCharacter;
  UploadOfOrder?: UploadOfOrder;
}
export interface Hello {
  version: number;
  name: PlayerName;
  secret: Bytes32;
  bot: boolean;
  instance: number;
  take_over: boolean;
}
export interface Redeem {
  version: number;
  passcode: Passcode;
  secret: Bytes32;
}
export interface Call {
  id: number;
  request: Request;
}
export interface Terms {
  rules: Ruleset;
  clock: Clock | null;
  first: First;
}
export interface Ruleset {
  size: number;
  fleet: number[];
  touching: boolean;
  again: boolean;
  salvo: boolean;
}
export interface TournamentOptions {
  title: Text500 | null;
  public: boolean;
  games: BestOf;
  rounds: number | null;
}
export interface GameId {
  room: number;
  number: number;
}
export interface Character {
  kind: Kind;
  name: Name;
  strength: Strength;
}
export interface Order {
  actor: Name;
  action: Action;
}
export interface Npc {
  name: Name;
  race: Text100;
  position: Position;
  order: DialogueOrder;
  dialogue: Dialogue;
}
export interface Position {
  x: number;
  y: number;
}
export interface NpcCopy {
  npc: Npc;
  revision: Revision | null;
}
export interface Refusal {
  code: Code;
  message: string;
}
export interface Welcome {
  version: number;
  you: Identity;
  limits: Limits;
}
export interface Identity {
  name: PlayerName;
  bot: boolean;
}
export interface Limits {
  max_message_bytes: number;
  requests_per_second: number;
  request_burst: number;
  silence_seconds: number;
  away_seconds: number;
}
export interface ListingOfPresence {
  total: number;
  items: Presence[];
}
export interface Presence {
  who: Identity;
  place: Place;
  here: boolean;
}
export interface ListingOfOpenGame {
  total: number;
  items: OpenGame[];
}
export interface OpenGame {
  /**
   * @minItems 2
   * @maxItems 2
   */
  players: [Identity, Identity];
  rules: Ruleset;
  turns: number;
}
export interface ListingOfOpenArena {
  total: number;
  items: OpenArena[];
}
export interface OpenArena {
  name: Name | null;
  characters: number;
  present: number;
}
export interface Stats {
  who: Identity;
  wins: number;
  losses: number;
  rated_games: number;
  rating: number;
  deviation: number;
  bouts: number;
  bouts_won: number;
}
export interface PastGame {
  serial: number;
  game: GameId;
  ended_unix_seconds: number;
  you: Side;
  opponent: Identity;
  rules: Ruleset;
  ending: Ending;
  rating_change: number | null;
}
export interface Score {
  /**
   * @minItems 2
   * @maxItems 2
   */
  names: [PlayerName, PlayerName];
  /**
   * @minItems 2
   * @maxItems 2
   */
  wins: [number, number];
}
export interface GameRecord {
  /**
   * @minItems 2
   * @maxItems 2
   */
  players: [PlayerName, PlayerName];
  rules: Ruleset;
  first: Side;
  /**
   * @minItems 2
   * @maxItems 2
   */
  commitments: [Bytes32, Bytes32] | null;
  turns: Turn[];
  ending: Ending;
  /**
   * @minItems 2
   * @maxItems 2
   */
  fleets: [Reveal, Reveal] | null;
}
export interface Turn {
  side: Side;
  shots: Shot[];
}
export interface Shot {
  square: Square;
  outcome: Outcome;
}
export interface Reveal {
  salt: Bytes32;
  ships: Placement[];
}
export interface Overview {
  online: ListingOfIdentity;
  seeks: ListingOfSeek;
  bouts: Gathering[];
}
export interface ListingOfIdentity {
  total: number;
  items: Identity[];
}
export interface ListingOfSeek {
  total: number;
  items: Seek[];
}
export interface Seek {
  who: Identity;
  rating: Rating;
  terms: Terms;
}
export interface Rating {
  value: number;
  provisional: boolean;
}
export interface Gathering {
  fighters: Identity[];
  seats: number;
  bots: number | null;
}
export interface OwnGame {
  game: GameId;
  opponent: Identity;
  rules: Ruleset;
  turns: number;
  state: GameState;
  parked: boolean;
}
export interface Profile {
  stats: Stats;
  /**
   * @minItems 2
   * @maxItems 2
   */
  against_bots: [number, number];
  ratings: number[];
  recent: [Side, GameRecord][];
}
export interface TournamentView {
  code: InviteCode;
  format: Format;
  terms: Terms;
  organiser: PlayerName;
  stage: TournamentStage;
  players: Standing[];
  games: Pairing[];
}
export interface Standing {
  who: Identity;
  beaten: number[];
  losses: number;
  withdrawn: boolean;
}
export interface Pairing {
  round: number;
  /**
   * @minItems 2
   * @maxItems 2
   */
  players: [PlayerName | null, PlayerName | null];
  playing: boolean;
  outcome: PairingOutcome | null;
}
export interface OpenVillage {
  name: Name | null;
  maker: PlayerName | null;
  npcs: number;
  present: number;
}
export interface ListingOfOpenTournament {
  total: number;
  items: OpenTournament[];
}
export interface OpenTournament {
  code: InviteCode;
  title: Text500 | null;
  format: Format;
  terms: Terms;
  organiser: PlayerName;
  players: number;
  open: boolean;
}
export interface TournamentDetails {
  options: TournamentOptions;
  round: number;
  open: boolean;
  rows: TournamentRow[];
  awarded: Pairing[];
}
export interface TournamentRow {
  points: number;
  opponents_points: number;
  resting: boolean;
}
export interface Tournament {
  id: TournamentId;
  format: Format;
  terms: Terms;
  organiser: PlayerName;
  stage: TournamentStage;
  champion: PlayerName | null;
  players: Standing[];
  games: TournamentGame[];
  details: TournamentDetails;
}
export interface TournamentGame {
  pairing: Pairing;
  game: GameId | null;
  earlier_games: GameId[];
  /**
   * @minItems 2
   * @maxItems 2
   */
  wins: [number, number];
  awarded: boolean;
}
export interface ArenaView {
  name: Name | null;
  maker: PlayerName | null;
  fighters: Fighter[];
  clearings: number;
  length: number;
  capacity: number;
  recent: Line[];
}
export interface Fighter {
  profile: Character;
  health: number;
  weapons: number;
  potions: number;
  owner: PlayerName | null;
}
export interface Line {
  actor: Name;
  deed: Deed;
}
export interface Page {
  from: number;
  entries: Entry[];
  residents: number;
  removed: number;
}
export interface Entry {
  id: NpcId;
  name: Name;
}
export interface Details {
  id: NpcId;
  npc: Npc;
  maker: PlayerName | null;
  total_created: number;
}
export interface VillageMap {
  /**
   * @minItems 2
   * @maxItems 2
   */
  origin: [number, number];
  /**
   * @minItems 2
   * @maxItems 2
   */
  scale: [number, number];
  marks: Mark[];
}
export interface Mark {
  column: number;
  row: number;
  count: number;
  name: Name;
  position: Position;
}
export interface Finding {
  npc: Entry;
  field: Field;
  text: Text300;
}
export interface Change {
  number: number;
  by: PlayerName;
  unix_seconds: number;
  reverts: number | null;
  total: number;
  npcs: NpcChange[];
}
export interface NpcChange {
  name: Name;
  kind: ChangeKind;
  parts: Revised[];
}
export interface Revised {
  field: Field;
  old: string | null;
  new: string | null;
}
export interface Gateways {
  ssh: boolean;
  plain_access: PlainAccess;
  public_url: string | null;
  public_address: string | null;
}
export interface Charts {
  ship_names: string[];
  /**
   * @minItems 2
   * @maxItems 2
   */
  wrecks: [Square[], Square[]];
  /**
   * @minItems 2
   * @maxItems 2
   */
  open_water: [Square[], Square[]];
}
export interface HeatMap {
  chances: [Square, number][];
}
export interface Review {
  shots: ReviewedShot[];
  accuracy: number;
  luck_tenths: number;
  costliest: number[];
}
export interface ReviewedShot {
  shot: Shot;
  chance: number;
  best: Square;
  best_chance: number;
}
export interface ListingOfPlayerReport {
  total: number;
  items: PlayerReport[];
}
export interface PlayerReport {
  id: number;
  made_unix_seconds: number;
  by: PlayerName;
  about: PlayerName;
  reason: Text500;
  lines: string[];
}
export interface Retired {
  [k: string]: unknown;
}
export interface Kept {
  id: number;
  sent_unix_seconds: number;
}
export interface MatchView {
  game: GameId;
  /**
   * @minItems 2
   * @maxItems 2
   */
  players: [Identity, Identity];
  rules: Ruleset;
  clock_seconds: number | null;
  rated: boolean;
  first: Side;
  stage: Stage;
  seconds_left: number | null;
  /**
   * @minItems 2
   * @maxItems 2
   */
  commitments: [Bytes32, Bytes32] | null;
  turns: Turn[];
  /**
   * @minItems 2
   * @maxItems 2
   */
  offered: [boolean, boolean];
  /**
   * @minItems 2
   * @maxItems 2
   */
  left: [boolean, boolean];
  you: Seat | null;
}
export interface Due {
  number: number;
  side: Side;
  shots: number;
}
export interface Seat {
  side: Side;
  ships: (Placement | null)[];
  /**
   * @minItems 2
   * @maxItems 2
   */
  revealed: [Reveal, Reveal] | null;
}
export interface RatingChange {
  rating: number;
  change: number;
}
export interface BoutView {
  bout: GameId;
  fighters: Fighter[];
  seats: SeatView[];
  round: number;
  rounds: number;
  clock_seconds: number;
  seconds_left: number | null;
  you: BoutSeat | null;
  /**
   * @minItems 2
   * @maxItems 2
   */
  winner: [BoutSeat, Win] | null;
}
export interface SeatView {
  finds: number;
  withdrawn: boolean;
  chosen: boolean;
  moves: Move[];
  offered: boolean;
  left: boolean;
}
export interface Report {
  moves: (Move | null)[];
  blows: Blow[];
  drunk: number[];
  recovered: number[];
  tired: boolean;
  last_stand: boolean;
}
export interface Blow {
  by: BoutSeat;
  on: BoutSeat;
  strike: Strike;
  damage: number;
}
export interface FinishedGame {
  game: GameId;
  /**
   * @minItems 2
   * @maxItems 2
   */
  players: [Identity, Identity];
  you: Side | null;
  ended_unix_seconds: number;
  /**
   * @minItems 2
   * @maxItems 2
   */
  rating_changes: [number | null, number | null];
  ship_names: string[];
  record: GameRecord;
}
export interface ListingOfLiveGame {
  total: number;
  items: LiveGame[];
}
export interface LiveGame {
  game: GameId;
  summary: OpenGame;
}
export interface Player {
  stats: Stats;
  rating: Rating;
  /**
   * @minItems 2
   * @maxItems 2
   */
  against_bots: [number, number];
  score: Score | null;
  games: PastGame[];
  next: number | null;
}
export interface Top {
  people: Ranked[];
  bots: Ranked[];
}
export interface Ranked {
  who: Identity;
  rating: Rating;
  rated_games: number;
}
export interface Setup {
  names: PlayerName[];
  presets: [string, Settings][];
  abilities: [Kind, string][];
  max_upload_bytes: number;
}
export interface Settings {
  size: number;
  fleet: number[];
  touching: boolean;
  again: boolean;
  salvo: boolean;
}
export interface UploadOfNpcCopy {
  items: NpcCopy[];
  notes: string[];
}
export interface UploadOfCharacter {
  items: Character[];
  notes: string[];
}
export interface UploadOfOrder {
  items: Order[];
  notes: string[];
}

//! What each release stored, opened with today's programs. `tests/fixtures/README.md` says what
//! the fixtures hold.
//!
//! The tests run the real programs and speak raw JSON, so that no change to a Rust type can change
//! what they expect.

#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used)]

mod access;
mod answers;
mod backup;
mod caller;
mod dates;
mod files;
mod homes;
mod large_village;
mod mixed_cluster;
mod moderation;
mod release;
mod rooms;
mod turn_based_bouts;
mod world;

/// Makes a test of each check, which gets a fresh copy of one world. The brackets may hold an
/// attribute for all of them.
macro_rules! tests {
    ([$($mark:meta)?] $world:expr;) => {};
    ([$($mark:meta)?] $world:expr; $module:ident::$check:ident $($rest:tt)*) => {
        #[tokio::test]
        $(#[$mark])?
        async fn $check() {
            crate::$module::$check(&$world.await).await;
        }
        tests!([$($mark)?] $world; $($rest)*);
    };
}

macro_rules! since_release_1 {
    ([$($mark:meta)?] $world:expr) => {
        tests!([$($mark)?] $world;
            answers::every_player_is_answered_as_the_release_answered
            access::the_key_and_the_names_are_kept
            homes::a_game_is_verified_against_the_copy_in_the_home
            homes::an_ignored_name_stays_ignored
            files::exported_identities_open_their_names
            files::exported_npcs_are_those_in_the_village
            moderation::a_ban_and_a_mute_hold
            rooms::matches_go_on_under_their_own_rules
            rooms::a_rated_game_moves_the_ratings
            rooms::a_bot_plays_on
            rooms::an_invite_is_still_open
            rooms::arenas_go_on
            rooms::an_npc_remembers_its_listener
            turn_based_bouts::a_finished_bout_keeps_its_result
            turn_based_bouts::a_running_bout_reopens_with_the_same_seats
        );
    };
}

macro_rules! since_release_2 {
    ([$($mark:meta)?] $world:expr) => {
        since_release_1!([$($mark)?] $world);
        tests!([$($mark)?] $world;
            access::passcodes_are_still_good
            access::a_browser_is_known_by_its_stored_secret
            access::ssh_keys_are_kept_on_both_sides
            homes::a_second_device_keeps_its_own_secret
            homes::a_kept_message_is_shown_until_it_is_read
            moderation::penalties_keep_their_reasons_and_their_ends
            moderation::a_report_keeps_its_evidence
            rooms::a_secret_choice_in_a_bout_is_kept
            rooms::a_parked_game_resumes
            rooms::a_named_village_keeps_its_colleagues_and_its_undo
            rooms::tournaments_go_on
        );
    };
}

macro_rules! since_release_3 {
    ([$($mark:meta)?] $world:expr) => {
        since_release_2!([$($mark)?] $world);
        tests!([$($mark)?] $world;
            access::a_browser_is_known_by_its_cookie
            moderation::a_moderator_lifts_only_a_moderators_mute
            rooms::private_rooms_stay_private_and_a_change_can_be_reverted
            rooms::a_series_keeps_its_score
            rooms::a_swiss_goes_on_to_its_next_round
            rooms::a_tournament_with_no_members_is_still_at_its_url
        );
    };
}

mod release_1_stopped {
    since_release_1!([] crate::world::World::open(crate::release::ONE, "stopped"));
}

mod release_1_crashed {
    since_release_1!([] crate::world::World::open(crate::release::ONE, "crashed"));
}

mod release_2_stopped {
    since_release_2!([] crate::world::World::open(crate::release::TWO, "stopped"));
}

mod release_2_crashed {
    since_release_2!([] crate::world::World::open(crate::release::TWO, "crashed"));
}

mod release_2_postgres {
    since_release_2!(
        [ignore = "needs PostgreSQL"]
        crate::world::World::from_dump(crate::release::TWO)
    );
}

mod release_3_stopped {
    since_release_3!([] crate::world::World::open(crate::release::THREE, "stopped"));
}

mod release_3_crashed {
    since_release_3!([] crate::world::World::open(crate::release::THREE, "crashed"));
}

mod release_3_postgres {
    since_release_3!(
        [ignore = "needs PostgreSQL"]
        crate::world::World::from_dump(crate::release::THREE)
    );
}

//! What any store must do with penalties, addresses and reports.

use super::{AT, Backend, HOME, Subject, claim};
use crate::{
    common::{
        penalty::Penalty,
        time::{DAY, Moment},
    },
    store::{Changes, Quote, Report, Sanction, Sighting, Write},
};

fn report(reason: impl ToString) -> Write {
    let (by, about) = ("ann".parse().unwrap(), "bob".parse().unwrap());
    let quotes = vec![Quote { player: "bob".parse().unwrap(), text: "says: hello".into() }];
    Write::Report(Box::new(Report {
        by,
        about,
        reason: reason.to_string().parse().unwrap(),
        quotes,
    }))
}

fn sweep(subject: &mut Subject<impl Backend>, at: Moment) {
    let mut changes = Changes::default();
    changes.write(Write::Sweep);
    subject.store.commit(subject.next_batch, at, &changes).unwrap();
    subject.next_batch += 1;
}

pub(super) fn a_sweep_drops_only_what_has_run_out(mut subject: Subject<impl Backend>) {
    subject.write([claim("ann", "secret")]);
    let ann = subject.account("ann").unwrap().player.id;
    let for_a_day = Penalty { until: Some(AT + DAY), reason: "spam".parse().ok() };
    let range = "192.0.2.0/24".parse().unwrap();
    subject.write([
        Write::Sanction(ann, Sanction::Ban(for_a_day.clone())),
        Write::Sanction(ann, Sanction::Mute(Penalty::default())),
        Write::AddressBan(range, Some(for_a_day.clone())),
        report("rude"),
    ]);
    sweep(&mut subject, AT + DAY / 2);
    let reader = subject.store.reader().unwrap();
    assert_eq!(reader.penalised().unwrap()[0].ban.as_ref(), Some(&for_a_day));
    assert_eq!(subject.store.recover().unwrap().address_bans, [(range, for_a_day)]);
    assert_eq!(reader.names_from(HOME, AT).unwrap(), ["ann".parse().unwrap()]);

    sweep(&mut subject, AT + DAY * 8);
    let account = subject.account("ann").unwrap();
    assert_eq!(
        (account.ban, account.mute, account.sightings),
        (None, Some(Penalty::default()), vec![])
    );
    assert_eq!(subject.store.recover().unwrap().address_bans, []);
    assert_eq!(reader.reports().unwrap()[0].report.quotes.len(), 1);
    sweep(&mut subject, AT + DAY * 91);
    assert_eq!(reader.reports().unwrap(), []);
}

pub(super) fn addresses_and_reports_are_bounded(mut subject: Subject<impl Backend>) {
    subject.write([claim("ann", "secret")]);
    let ann = subject.account("ann").unwrap().player.id;
    subject.write((0..30).map(|host| Write::Seen(ann, [192, 0, 2, host].into())));
    assert_eq!(subject.account("ann").unwrap().sightings.len(), Sighting::MAX_FOR_ONE as usize);
    subject.write((0..Report::MAX_KEPT + 5).map(report));
    let kept = subject.store.reader().unwrap().reports().unwrap();
    assert_eq!((kept.len(), kept[0].report.reason.as_str()), (Report::MAX_KEPT as usize, "5"));
}

//! An invite that is read prints as text that reads the same.
#![no_main]

use ninepin_net::Invite;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let keys = format!("/{}/{}", "0a".repeat(32), "B1".repeat(16));
    for text in [text.into(), format!("ninepin://{text}{keys}")] {
        if let Ok(invite) = text.parse::<Invite>() {
            assert_eq!(invite.to_string().parse(), Ok(invite));
        }
    }
});

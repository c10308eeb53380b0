use ninepin::prelude::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let options = SessionOptions::default();
    let mut session: Session<Match<hill::Hill>> = match std::env::args().nth(1) {
        Some(invite) => Session::join(&invite, options)?,
        None => Session::host(hill::WORLD, options.wait_for(2).ticks(300).record("hill.replay"))?,
    };
    session.invite().inspect(|invite| println!("{invite}"));

    while session.is_running() {
        let mut controls = Controls::default();
        controls.walk = Axis::from_f32(1.0); // Read your gamepad here.
        session.give(controls);
        session.update();
        while let Some(event) = session.poll_event() {
            if let Some(MatchEvent::Game(news)) = event.news() {
                println!("{news:?}");
            }
        }
        for (_part, _pose) in session.frame().iter().flat_map(|frame| frame.poses()) {
            // Draw it.
        }
        session.wait(); // Or wait for the display.
    }
    Ok(session.finish()?)
}

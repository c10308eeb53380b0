//! The child's end.

use super::{Answer, CHILD_ARGUMENT, Hello, Line, PROTOCOL, Request, read_line, write_message};
use crate::check::run::{Moment, Origin};
use ninepin_fixed::state::{from_bytes, to_bytes};
use ninepin_fixed::{Options, Simulation, StartError};
use std::io::{self, Write};

/// Lets a program be the other build of a check. Call it first in `main`: if a check started the
/// program, it serves that and exits, and otherwise it does nothing.
pub fn serve_if_asked<S: Simulation>() {
    if std::env::args_os().skip(1).last().is_some_and(|last| last == CHILD_ARGUMENT) {
        let outcome = serve::<S>(|_| Ok(()));
        if let Err(error) = &outcome {
            writeln!(io::stderr(), "error: {error}").ok();
        }
        std::process::exit(if outcome.is_ok() { 0 } else { 2 });
    }
}

/// Serves a check on standard input and output until the input ends. `prepare` is given the
/// simulation before its first step.
pub fn serve<S: Simulation>(prepare: impl Fn(&mut S) -> Result<(), StartError>) -> io::Result<()> {
    let hello = Hello { protocol: PROTOCOL, identity: S::identity() };
    write_message(&mut io::stdout(), &serde_json::to_vec(&hello)?)?;
    let (mut input, mut run) = (io::stdin().lock(), None);
    while let Some(line) = read_line(&mut input)? {
        let Line::Message(request) = line else { continue };
        let answer = answer(&request, &mut run, &prepare);
        let answer = answer.unwrap_or_else(|why| Answer::Refused(why.to_string()));
        write_message(&mut io::stdout(), &to_bytes(&answer))?;
    }
    Ok(())
}

fn answer<S: Simulation>(
    request: &[u8],
    run: &mut Option<(S, Moment<S>)>,
    prepare: &dyn Fn(&mut S) -> Result<(), StartError>,
) -> Result<Answer, StartError> {
    Ok(match (from_bytes(request)?, run) {
        (Request::Start { setup, state }, run) => {
            let state = state.as_deref().map(from_bytes).transpose()?;
            let mut simulation = Origin::<S> { setup, state }.start(Options::default())?;
            prepare(&mut simulation)?;
            let moment = Moment::without_step(&simulation, "start");
            Answer::Mark(run.insert((simulation, moment)).1.mark)
        }
        (_, None) => return Err("it has not been started".into()),
        (Request::Step(inputs), Some((simulation, moment))) => {
            *moment = Moment::of_step(simulation, &from_bytes(&inputs)?);
            Answer::Mark(moment.mark)
        }
        (Request::Stages, Some((_, moment))) => Answer::Stages(moment.stages()),
        (Request::Fields(look), Some((_, moment))) => Answer::Fields(moment.fields(look)),
    })
}

//! `check`, `diff`, `golden`, and their reports.

use crate::common;

use common::{Folder, Ran};
use ninepin::{Game, Stock};
use serde_json::{Value, json};

const BOWLING: &str = "bowling --inputs bowl.toml";
const PIN: &str = "physics.bodies[\"pin9\"].rest.pose.at.x";

fn against(folder: &Folder, line: &str, child: &str) -> Ran {
    let child = child.replace("ninepin", &format!("'{}'", env!("CARGO_BIN_EXE_ninepin")));
    folder.command(line).args(["--against", &child]).output().unwrap().into()
}

/// The tick, the cause and the first path of a command that must have found something.
fn finding(ran: &Ran) -> Value {
    assert_eq!(ran.status, 1, "{}{}", ran.out, ran.err);
    json!([ran.json()["tick"], ran.json()["cause"], ran.json()["differences"][0]["path"]])
}

#[test]
fn a_check_ends_where_a_run_does_on_a_world_and_on_a_replay_begun_in_mid_match() {
    let folder = Folder::new();
    folder.ok(&format!("run {BOWLING} --ticks 70 --save mid"));
    let run =
        folder.ok(&format!("run {BOWLING} --load mid --ticks 30 --record rest --json")).json();
    let world = format!("check {BOWLING} --ticks 100 --json");
    let checks = [
        folder.ok(&world),
        folder.ok("check rest --json"),
        against(&folder, "check rest --json", "ninepin --simd off"),
    ];
    for said in checks.map(|ran| ran.json()) {
        assert_eq!(
            [&said["ok"], &said["ticks"], &said["hash"]],
            [&json!(true), &json!(100), &run["hash"]]
        );
    }
    assert_eq!(folder.ok("check pyramid --bots 2 --ticks 40 --json").json()["ticks"], 40);
}

#[test]
fn a_drill_is_traced_to_its_tick_and_its_part_on_either_side() {
    let (folder, line) = (Folder::new(), format!("check {BOWLING} --ticks 50 --json"));
    let drilled = format!("{line} --inject-desync 30:pin9");
    for ran in [
        folder.run(&drilled),
        against(&folder, &drilled, "ninepin"),
        against(&folder, &line, "ninepin --inject-desync 30:pin9"),
    ] {
        assert_eq!(finding(&ran), json!([30, "results", PIN]));
        assert_eq!([&ran.json()["count"], &ran.json()["differences"][0]["ulps"]], [1, 1]);
        assert_eq!(ran.json()["growth"].as_array().unwrap().len(), 21);
    }
    let at_the_start = against(&folder, &line, "ninepin --inject-desync 0:pin9");
    assert_eq!(finding(&at_the_start), json!([0, "results", PIN]));
}

#[test]
fn a_child_that_is_none_is_bad_input_and_no_desync() {
    for (child, cause) in [
        ("./nowhere", "cannot be started"),
        ("ninepin worlds", "no shipped world `check-child`"),
        ("ninepin --inject-desync 1:nobody", "no part named `nobody`"),
        ("'unclosed", "missing closing quote"),
        ("", "names no program"),
    ] {
        let ran = against(&Folder::new(), "check bowling --ticks 5 --json", child);
        assert_eq!((ran.status, &ran.json()["ok"]), (2, &json!(false)));
        assert!(ran.err.contains(cause), "{}", ran.err);
    }
}

#[test]
fn a_failed_verify_leaves_a_snapshot_that_another_builds_can_be_diffed_with() {
    let folder = Folder::new();
    folder.ok(&format!("run {BOWLING} --ticks 100 --record match"));
    let failed = folder.run("replay verify match --inject-desync 77:pin9 --json");
    assert_eq!(finding(&failed), json!([77, "results", "hash"]));
    assert_eq!(folder.ok("replay save match theirs --tick 77 --json").json()["as_recorded"], true);
    let ours = failed.json()["snapshot"].as_str().unwrap().to_owned();
    assert_eq!(
        finding(&folder.run(&format!("diff {ours} theirs --json"))),
        json!([77, "results", PIN])
    );

    folder.ok(&format!("run {BOWLING} --ticks 77 --save again"));
    folder.ok("diff theirs again");
    assert!(folder.run("replay save match late --tick 101").err.contains("ends at tick 100"));
}

#[test]
fn diff_tells_other_inputs_and_another_world_from_other_results() {
    let folder = Folder::new();
    folder.write("later.toml", common::BOWL.replace("tick = 60", "tick = 61"));
    folder.write("tidy.toml", folder.ok("worlds bowling").out.replace(" = ", "="));
    for (name, line) in [
        ("plain", BOWLING),
        ("same", "tidy.toml --inputs bowl.toml"),
        ("drilled", "bowling --inputs bowl.toml --inject-desync 20:pin9"),
        ("later", "bowling --inputs later.toml"),
        ("other", "pyramid"),
    ] {
        folder.ok(&format!("run {line} --ticks 61 --record {name} --save {name}.saved"));
    }
    let diff =
        |other: &str, kind: &str| folder.run(&format!("diff plain{kind} {other}{kind} --json"));
    for kind in ["", ".saved"] {
        assert_eq!(
            (diff("same", kind).status, &diff("same", kind).json()["ticks"]),
            (0, &json!(61))
        );
        assert_eq!(
            finding(&diff("later", kind)),
            json!([61, "inputs", "inputs[\"player0\"].controls.action"])
        );
        assert_eq!(finding(&diff("other", kind))[1], "world");
    }
    assert_eq!(finding(&diff("drilled", "")), json!([20, "results", "hash"]));
    assert_eq!(finding(&diff("drilled", ".saved")), json!([61, "results", PIN]));

    folder.ok("run bowling --ticks 5 --save early");
    for (line, cause) in [
        ("diff plain plain.saved", "one is a replay"),
        ("diff plain bowl.toml", "not a Ninepin snapshot or replay"),
        ("diff plain.saved early", "no tick in common"),
        ("diff plain same --report same.pdf", "must end in"),
        ("check plain --inputs bowl.toml", "has its own inputs"),
    ] {
        let ran = folder.run(line);
        assert!(ran.status == 2 && ran.err.contains(cause), "{line}: {}", ran.err);
    }
}

#[test]
fn a_name_from_a_world_file_stays_text_in_every_report() {
    let (folder, name) = (Folder::new(), "</td><script>alert('&')</script>]]>\"\u{1b}[2J\u{ffff}");
    let key = serde_json::to_string(name).unwrap();
    folder.write("a&b.toml", format!("part.{key} = {{ solid = {{ shape = 'sphere', radius = 1 }}, body = {{ awake = true }} }}"));
    let mut command = folder.command(
        "check a&b.toml --ticks 9 --report r.txt --report r.json --report r.xml --report r.html",
    );
    let ran = Ran::from(command.arg(format!("--inject-desync=3:{name}")).output().unwrap());
    assert_eq!(ran.status, 1, "{}", ran.err);

    let path = format!("physics.awake[{name:?}].pose.at.x");
    let [text, json, xml, html] = ["txt", "json", "xml", "html"]
        .map(|form| String::from_utf8(folder.read(&format!("r.{form}"))).unwrap());
    assert!(text == ran.out && text.contains(&path) && !text.contains('\u{1b}'));
    assert_eq!(serde_json::from_str::<Value>(&json).unwrap()["differences"][0]["path"], path);

    let xml = roxmltree::Document::parse(&xml).unwrap();
    let all = |tag| Vec::from_iter(xml.descendants().filter(|node| node.has_tag_name(tag)));
    assert_eq!(
        [all("testsuite")[0].attribute("name"), all("testsuite")[0].attribute("failures")],
        [Some("check a&b.toml"), Some("1")]
    );
    assert_eq!(all("testsuite")[0].attribute("tests"), Some(&*all("testcase").len().to_string()));
    assert!(all("failure")[0].text().unwrap().contains(&path));

    assert!(
        html.contains("&lt;/td&gt;&lt;script&gt;")
            && !html.contains("<script")
            && !html.contains("http:")
    );
    assert_eq!([html.matches("<svg").count(), html.matches("<circle").count()], [2, 14]);
}

#[test]
fn golden_hashes_change_only_with_a_raised_revision() {
    let folder = Folder::new();
    std::fs::remove_file(folder.path("bowl.toml")).unwrap();
    let drop = |height: u8| {
        folder.write("drop.toml", format!("part.ball = {{ at = [0, {height}, 0], solid = {{ shape = 'sphere', radius = 1 }}, body = {{ awake = true }} }}"))
    };
    let refusal = |line: &str, status: i32, cause: &str| {
        let (before, ran) = (folder.read("golden.txt"), folder.run(line));
        assert!(ran.status == status && ran.err.contains(cause), "{line}: {}", ran.err);
        assert_eq!(folder.read("golden.txt"), before);
    };
    folder.ok("golden . --update --ticks 12");
    drop(5);
    refusal("golden .", 2, "no hashes for \"drop\"");
    folder.ok("golden . --update --ticks 15");
    let golden = String::from_utf8(folder.read("golden.txt")).unwrap();
    folder.write("golden.txt", format!("\u{feff}{}", golden.replace('\n', "\r\n")));
    assert_eq!(folder.ok("golden . --json").json()["ticks"], 15 * (Stock::WORLDS.len() + 1));
    refusal("golden . --update --ticks 14", 2, "at tick 15 would be dropped");

    drop(6);
    let failed = folder.run("golden . --json");
    assert_eq!(finding(&failed), json!([0, "results", "hash"]));
    folder.ok(&format!(
        "run drop.toml --ticks 1 --load {}",
        failed.json()["snapshots"][0].as_str().unwrap()
    ));
    refusal("golden . --update", 2, "\"drop\" at tick 0 would change");

    let revise = |to: u32| {
        let key = |revision| format!("\"game_revision\":{revision}");
        folder.write("golden.txt", golden.replace(&key(Stock::REVISION), &key(to)))
    };
    revise(99);
    refusal("golden . --update", 3, "revision 99");
    revise(0);
    refusal("golden .", 3, "revision 0");
    folder.ok("golden . --update");
    folder.ok("golden .");
}

#[test]
fn a_platform_that_cannot_be_built_is_a_failure() {
    let ran = Folder::new().run("cross x86_64 --json");
    assert_eq!((ran.status, &ran.json()["platforms"][0]["ok"]), (2, &json!(false)));
    assert!(Folder::new().run("cross vax").err.contains("no platform `vax`"));
}

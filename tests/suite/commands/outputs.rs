//! No command destroys a file, or reads one that it should not.

use crate::common::Folder;
use crate::common::games::DROP;
use std::collections::BTreeMap;
use std::process::Stdio;

const TETRAHEDRON: &str =
    "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

fn contents(folder: &Folder) -> BTreeMap<String, Vec<u8>> {
    let files = folder
        .path("")
        .read_dir()
        .unwrap()
        .map(|it| it.unwrap().file_name().into_string().unwrap());
    files.map(|name| (name.clone(), folder.read(&name))).collect()
}

#[test]
fn an_output_replaces_its_own_kind_of_file_and_no_other() {
    let folder = Folder::new();
    folder.write("drop.toml", DROP);
    folder.write("model.obj", TETRAHEDRON);
    folder.ok("run drop.toml --ticks 5 --record match");
    let commands = [
        ("run drop.toml --ticks 1 --record", "replay", "a"),
        ("replay cut match", "replay", "a"),
        ("run drop.toml --ticks 1 --save", "snapshot", "a"),
        ("replay save match --tick 2", "snapshot", "a"),
        ("replay export match", "export", "a.glb"),
        ("import --as hull model.obj", "solid", "a.toml"),
        ("replay verify match --report", "text", "a.txt"),
        ("check drop.toml --ticks 1 --report", "json", "a.json"),
        ("diff match match --report", "junit", "a.xml"),
        ("replay verify match --report", "page", "a.html"),
    ];
    let mut kinds = BTreeMap::from_iter(commands.map(|(command, kind, name)| {
        folder.ok(&format!("{command} {name}"));
        let made = folder.read(name);
        std::fs::remove_file(folder.path(name)).unwrap();
        (kind, made)
    }));
    let others_model = String::from_utf8_lossy(&kinds["export"]).replace("Ninepin", "Blender");
    let edited = [&kinds["solid"][..], b"material = 'ice'\n"].concat();
    kinds.extend([
        ("solid that was edited", edited),
        ("world", DROP.into()),
        ("model", others_model.into()),
        ("manifest", "{\n  \"name\": \"game\"\n}".into()),
        ("site", "<!doctype html>\n<title>check this out</title>".into()),
        ("short", "9PIN".into()),
    ]);
    let only_refused = ["replay verify match --save", "demo --record", "host --record"];
    let only_refused = only_refused.into_iter().take(if cfg!(feature = "net") { 3 } else { 1 });
    for (command, own, name) in commands.into_iter().chain(only_refused.map(|it| (it, "", "a"))) {
        for (kind, bytes) in kinds.iter().filter(|it| !own.is_empty() || *it.0 == "world") {
            folder.write(name, bytes);
            let (before, ran) = (contents(&folder), folder.run(&format!("{command} {name}")));
            assert_eq!(ran.status, if *kind == own { 0 } else { 2 }, "{command} over a {kind}");
            assert!(
                *kind == own || ran.err.contains("would destroy") && contents(&folder) == before
            );
        }
    }
}

#[test]
fn a_new_replay_takes_the_name_and_each_earlier_one_is_kept_beside_it() {
    let folder = Folder::new();
    folder.ok("run bowling --ticks 9 --record source");
    folder.write("match.old2", "the user's own");
    let mut earlier = Vec::new();
    for (command, aside) in [
        ("run bowling --ticks 1 --record match", ""),
        ("run bowling --ticks 2 --record match", "match.old1"),
        ("replay cut source match --to 3", "match.old3"),
        ("run bowling --ticks 4 --record match", "match.old4"),
    ] {
        let ran = folder.ok(&format!("{command} --json"));
        assert_eq!(folder.ok("replay info match --json").json()["ticks"], ran.json()["ticks"]);
        if !aside.is_empty() {
            assert!(ran.err.contains(&format!("the earlier match is now {aside}")), "{}", ran.err);
            assert_eq!(folder.read(aside), earlier);
        }
        earlier = folder.read("match");
    }
    assert_eq!(folder.read("match.old2"), b"the user's own");
}

#[cfg(unix)]
#[test]
fn a_file_that_is_replaced_is_replaced_whole_and_stays_as_private_as_it_was() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::new();
    folder.write("model.obj", TETRAHEDRON);
    for (command, name) in
        [("run bowling --ticks 1 --save", "a"), ("import --as mesh model.obj", "a.toml")]
    {
        folder.ok(&format!("{command} {name}"));
        let set_mode =
            |mode| std::fs::set_permissions(folder.path(name), PermissionsExt::from_mode(mode));
        set_mode(0o600).unwrap();
        let before = folder.read(name);
        let script = format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {command} {name}");
        let mut full_disk = std::process::Command::new("sh");
        full_disk.current_dir(folder.path("")).args(["-c", &script, env!("CARGO_BIN_EXE_ninepin")]);
        assert_eq!(full_disk.output().unwrap().status.code(), Some(2));
        assert_eq!(folder.read(name), before);

        folder.ok(&format!("{command} {name}"));
        assert_eq!(folder.path(name).metadata().unwrap().permissions().mode() & 0o777, 0o600);
        set_mode(0o400).unwrap();
        assert!(folder.run(&format!("{command} {name}")).err.contains("read-only"));
    }
    assert!(contents(&folder).keys().eq(["a", "a.toml", "bowl.toml", "model.obj"]));
}

#[cfg(target_os = "linux")]
#[test]
fn an_output_follows_a_link_may_be_a_device_and_may_not_be_where_the_summary_goes() {
    let folder = Folder::new();
    std::os::unix::fs::symlink("new", folder.path("link")).unwrap();
    folder.ok("run bowling --ticks 1 --save link");
    assert!(folder.path("link").is_symlink() && folder.read("new").starts_with(b"9PINSNAP"));
    folder.ok("run bowling --ticks 1 --save /dev/null --record /dev/null");
    let both = std::fs::File::create(folder.path("both")).unwrap();
    let ran = folder.command("run bowling --ticks 1 --record both").stdout(both).output().unwrap();
    assert_eq!(ran.status.code(), Some(2));
}

#[test]
fn a_closed_pipe_ends_the_printing_and_changes_neither_the_files_nor_the_status() {
    let folder = Folder::new();
    let into_closed_pipe = |line: &str| {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        folder.command(line).stdout(writer).stderr(Stdio::null()).status().unwrap().code()
    };
    let run = "run bowling --inputs bowl.toml --ticks 200";
    assert_eq!(into_closed_pipe(&format!("{run} --trace --save piped --record match")), Some(0));
    folder.ok(&format!("{run} --save plain"));
    assert_eq!(folder.read("piped"), folder.read("plain"));
    let info = folder.ok("replay info match --json").json();
    assert!(info["ticks"] == 200 && info["complete"] == true);

    folder.ok(&format!("{run} --record bad --inject-desync 5:ball"));
    assert_eq!(into_closed_pipe("replay verify bad"), Some(1));
    assert_eq!(into_closed_pipe("run bowling --ticks 99999999999 --trace"), Some(0));
}

#[test]
fn a_world_reads_only_from_its_own_folder_unless_another_is_allowed() {
    let folder = Folder::new();
    for name in ["game/levels/models", "game/levels2", "game/art"] {
        std::fs::create_dir_all(folder.path(name)).unwrap();
        folder.write(&format!("{name}/a.obj"), TETRAHEDRON);
    }
    let run = |name: &str, options: &str| {
        folder.write(
            "game/levels/w.toml",
            format!("part.a.solid = {{ shape = 'hull', file = '{name}' }}"),
        );
        folder.run(&format!("run game/levels/w.toml --ticks 0 {options}"))
    };
    let absolute = folder.path("game/art/a.obj").display().to_string();
    let mut outside = vec!["../art/a.obj", "..\\art\\a.obj", "models/../../art/a.obj", &absolute];
    #[cfg(unix)]
    for (link, target) in [("link.obj", "../art/a.obj"), ("linked", "../art")] {
        std::os::unix::fs::symlink(target, folder.path("game/levels").join(link)).unwrap();
        outside.push(if link == "linked" { "linked/a.obj" } else { link });
    }
    for name in outside {
        let ran = run(name, "--assets game/levels2");
        assert!(
            ran.status == 2
                && ran.err.contains("--assets")
                && ran.err.contains("a.obj, which is outside"),
            "{}",
            ran.err
        );
        assert_eq!(run(name, "--assets game/art").status, 0, "{name}");
    }
    for name in ["../levels2/a.obj", "../absent/a.obj"] {
        assert!(run(name, "").err.contains("outside the world's folder"), "{name}");
    }
    for name in ["models/a.obj", "./models/../models/a.obj", "../levels/models/a.obj"] {
        assert_eq!(run(name, "").status, 0, "{name}");
    }
    assert!(!run("models/absent.obj", "").err.contains("outside"));
}

#[test]
fn a_models_buffer_is_held_to_the_same_folders() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("game")).unwrap();
    let corners = [0.0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    folder.write("private.bin", corners.map(f32::to_le_bytes).concat());
    let model = serde_json::json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "byteLength": 36, "uri": "%2E%2E/private.bin" }],
    });
    folder.write("game/a.gltf", model.to_string());
    folder.write("game/w.toml", "part.a.solid = { shape = 'mesh', file = 'a.gltf' }");
    for line in ["run game/w.toml --ticks 0", "import game/a.gltf out.toml --as mesh"] {
        let ran = folder.run(line);
        assert!(
            ran.status == 2 && ran.err.contains("private.bin, which is outside"),
            "{}",
            ran.err
        );
        folder.ok(&format!("{line} --assets ."));
    }
}

//! A fault that shows only on 32-bit platforms, found by `cross` in a package that is not Ninepin's own.

mod common;

use serde_json::json;

#[test]
fn a_usize_wrap() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("wrap.toml"), common::world("usize_wrap")).unwrap();
    assert_eq!(common::run(folder.path(), &["golden", ".", "--update", "--ticks=60"]).0, 0);

    let corpus = format!("--corpus={}", folder.path().display());
    let words = [
        "cross",
        "x86_64",
        "i686",
        "wasm32",
        "--package=ninepin-faulty",
        &corpus,
        "--",
        "--config=../../../.ci/cross.toml",
    ];
    let (status, said) = common::run(env!("CARGO_MANIFEST_DIR").as_ref(), &words);
    assert_eq!((status, &said["platforms"][0]["ok"]), (1, &json!(true)), "{said}");
    // 43 × 10⁸ is the first multiple past 2³².
    let wrapped = json!([{ "path": "game.checksum", "a": "4300000000", "b": "5032704", "ulps": 1_u64 << 32 }]);
    for row in [&said["platforms"][1], &said["platforms"][2]] {
        assert_eq!(
            json!([row["tick"], row["stage"], row["differences"]]),
            json!([43, "after_physics", wrapped])
        );
    }
}

//! Reports as JUnit XML: a test case for each trial.

use super::{Report, Trial, printable};

/// Text that stays text in XML and in HTML, in an element or in an attribute.
pub(super) fn escaped(text: &str) -> String {
    quick_xml::escape::escape(printable(text)).into()
}

impl Report {
    /// JUnit XML, with a test case for each trial.
    pub fn to_junit(&self) -> String {
        let count = |is_it: fn(&Trial) -> bool| self.trials.iter().filter(|it| is_it(it)).count();
        let (subject, failures) = (escaped(&self.subject), count(|it| it.desync.is_some()));
        let errors = count(|it| it.desync.is_none() && it.error.is_some());
        let cases = String::from_iter(self.trials.iter().map(|trial| {
            let (name, message) = (escaped(&trial.name), escaped(&trial.verdict()));
            let outcome = match (&trial.desync, &trial.error) {
                (Some(desync), _) => {
                    let lines = Vec::from_iter(desync.to_string().lines().map(escaped)).join("\n");
                    format!(
                        "<failure message=\"{message}\">{}:\n{lines}</failure>",
                        escaped(&trial.about)
                    )
                }
                (None, Some(_)) => format!("<error message=\"{message}\"/>"),
                (None, None) => String::new(),
            };
            format!("    <testcase classname=\"{subject}\" name=\"{name}\">{outcome}</testcase>\n")
        }));
        let counts =
            format!("tests=\"{}\" failures=\"{failures}\" errors=\"{errors}\"", self.trials.len());
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  \
             <testsuite name=\"{subject}\" {counts}>\n{cases}  </testsuite>\n</testsuites>\n"
        )
    }
}

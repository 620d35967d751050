package testview

import (
	"encoding/xml"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"

	"plumb/internal/render"
	"plumb/internal/suite"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Cases    []junitCase `xml:"testcase"`
	Stderr   *junitText  `xml:"system-err"`
}

type junitCase struct {
	Name      string     `xml:"name,attr"`
	Class     string     `xml:"classname,attr"`
	Seconds   string     `xml:"time,attr,omitempty"`
	Timestamp string     `xml:"timestamp,attr,omitempty"`
	Skipped   *junitText `xml:"skipped"`
	Failure   *junitText `xml:"failure"`
	Error     *junitText `xml:"error"`
	Stderr    *junitText `xml:"system-err"`
}

type junitText struct {
	Message string `xml:"message,attr,omitempty"`
	Text    string `xml:",cdata"`
}

// JUnit is the report of a suite, with a testsuite for each file and a testcase for each run.
func JUnit(files []*suite.FileResult, sources map[string]*hcl.File) ([]byte, error) {
	var report struct {
		XMLName xml.Name     `xml:"testsuites"`
		Suites  []junitSuite `xml:"testsuite"`
	}
	for _, f := range files {
		count := suite.Summarize([]*suite.FileResult{f}).Count
		s := junitSuite{Name: f.Path, Tests: len(f.Results), Skipped: count[suite.Skip], Failures: count[suite.Fail], Errors: count[suite.Error]}
		for _, r := range f.Results {
			s.Cases = append(s.Cases, testCase(f.Path, r, sources))
		}
		var cleanups strings.Builder
		for _, c := range f.Cleanups {
			Text{Out: &cleanups, Err: &cleanups, Sources: sources}.CleanupFailed(c)
		}
		if cleanups.Len() > 0 {
			s.Stderr = &junitText{Text: cleanups.String()}
		}
		report.Suites = append(report.Suites, s)
	}
	text, err := xml.MarshalIndent(report, "", "  ")
	// XML forbids these two as it does the controls, which are escaped by now, and CDATA is not checked.
	valid := strings.NewReplacer("\ufffe", `\ufffe`, "\uffff", `\uffff`).Replace(string(text))
	return []byte(xml.Header + valid + "\n"), err
}

func testCase(file string, r *suite.RunResult, sources map[string]*hcl.File) junitCase {
	c := junitCase{Name: r.Name, Class: file}
	if r.Status == suite.Skip {
		c.Skipped = &junitText{Message: "Skipped after an earlier run's error, or an interrupt"}
		return c
	}
	c.Seconds, c.Timestamp = fmt.Sprintf("%.3f", r.Elapsed.Seconds()), r.Started.UTC().Format(time.RFC3339)
	var errs, warnings strings.Builder
	Text{Out: &warnings, Err: &errs, Style: render.Options{EveryWarning: true}, Sources: sources}.diagnostics(r.Diags)
	if warnings.Len() > 0 {
		c.Stderr = &junitText{Text: warnings.String()}
	}
	var messages []string
	for _, d := range r.Diags {
		if d.Severity == hcl.DiagError {
			messages = append(messages, render.CleanLines(d.Detail))
		}
	}
	switch r.Status {
	case suite.Fail:
		c.Failure = &junitText{strings.Join(messages, "; "), errs.String()}
	case suite.Error:
		c.Error = &junitText{"The run ended in an error", errs.String()}
	}
	return c
}

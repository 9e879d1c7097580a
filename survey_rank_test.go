package main

import (
	"reflect"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// misranked returns the first labelled question whose leads are not as labelled, or "".
func misranked(t *testing.T, r *repo, labels string) string {
	for line := range strings.Lines(labels) {
		line = strings.TrimSpace(line)
		if question, want, found := strings.Cut(line, " +> "); found {
			if !strings.Contains(reportOn(t, r, question, ""), want) {
				return line
			}
		}
		if question, want, found := strings.Cut(line, " => "); found {
			leads := takeSurvey(t.Context(), r, inquiry{question: question}).leads
			if len(leads) == 0 || leads[0].file.path+" "+leads[0].name != want {
				return line
			}
		}
	}
	return ""
}

// It changes the weights, so it must not be parallel.
func TestEachWeightDecidesAQuestion(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/ranking.txtar")
	must(t, err)
	files := map[string]string{}
	for _, f := range archive.Files {
		files[f.Name] = string(f.Data)
	}
	r := testRepo(t, files)
	if fault := misranked(t, r, string(archive.Comment)); fault != "" {
		t.Fatal("wrong: " + fault)
	}
	for field, weight := range reflect.ValueOf(&surveyWeights).Elem().Fields() {
		was := weight.Float()
		weight.SetFloat(0)
		fault := misranked(t, r, string(archive.Comment))
		weight.SetFloat(was)
		t.Logf("without %s: %s", field.Name, fault)
		if fault == "" {
			t.Errorf("%s decides no question", field.Name)
		}
	}
}

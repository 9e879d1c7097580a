package main

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// misranked returns the labelled questions whose first lead is not the label.
func misranked(t *testing.T, r *repo, labels string) (faults []string) {
	for line := range strings.Lines(labels) {
		question, want, found := strings.Cut(strings.TrimSpace(line), " => ")
		if !found {
			continue
		}
		got := "nothing"
		if leads := takeSurvey(t.Context(), r, inquiry{question: question}).leads; len(leads) > 0 {
			got = leads[0].file.path + " " + leads[0].name
		}
		if got != want {
			faults = append(faults, fmt.Sprintf("%q led to %s, not %s", question, got, want))
		}
	}
	return faults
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
	for _, fault := range misranked(t, r, string(archive.Comment)) {
		t.Error(fault)
	}
	for field, weight := range reflect.ValueOf(&surveyWeights).Elem().Fields() {
		was := weight.Float()
		weight.SetFloat(0)
		faults := misranked(t, r, string(archive.Comment))
		weight.SetFloat(was)
		t.Logf("without %s: %s", field.Name, faults)
		if len(faults) == 0 {
			t.Errorf("%s decides no question", field.Name)
		}
	}
}

// Eval measures the configured model: it has ./lmg answer questions about lmg's own source, and prints whether each
// answer cited the deciding code. Run it with make eval, from the top of the repository.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	tokensPerQuestion = 15_000 // two or three rounds, each of which sends the prompt and the survey again
	rowFormat         = "%-13s %-14s %-5s %-9s %7s %6s %7s  %s"
)

// An eval is one run of some questions.
type eval struct {
	lmg, root string // the program, and the source that it is asked about
	jobs      int
	timeout   time.Duration
	out, log  io.Writer
}

func main() {
	e := eval{lmg: "./lmg", root: ".", out: os.Stdout, log: os.Stderr}
	flag.IntVar(&e.jobs, "jobs", 3, "how many questions to ask at a time")
	flag.DurationVar(&e.timeout, "timeout", 10*time.Minute, "the limit for one question")
	only := flag.String("only", "", "ask only these questions, named with commas between")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	chosen, err := choose(*only)
	if flag.NArg() > 0 || e.jobs < 1 {
		err = errors.New("usage: eval [-jobs N] [-only NAME,...] [-timeout DURATION], with N at least 1")
	}
	if err == nil {
		err = e.run(ctx, chosen)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "eval:", err)
		os.Exit(1)
	}
}

// run prints each row as it comes, and then the total.
func (e eval) run(ctx context.Context, chosen []question) error {
	code, err := readSource(e.root)
	if err != nil {
		return err
	}
	for _, q := range chosen {
		if err := q.fits(code); err != nil {
			return err
		}
	}
	scratch, err := os.MkdirTemp("", "lmg-eval-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := code.copyTo(scratch + "/lmg"); err != nil {
		return err
	}

	fmt.Fprintf(e.log, "eval: asking %d of %d questions, %d at a time, for about %d,000 tokens, nearly all of them input\n",
		len(chosen), len(questions), e.jobs, len(chosen)*tokensPerQuestion/1000)
	e.printRow("question", "kind", "cited", "status", "seconds", "rounds", "tokens", "not cited")
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var rows []row
	var printing sync.Mutex
	var running sync.WaitGroup
	slots := make(chan struct{}, e.jobs)
	for i, q := range chosen {
		slots <- struct{}{}
		if ctx.Err() != nil {
			break
		}
		fmt.Fprintf(e.log, "eval: %d/%d %s\n", i+1, len(chosen), q.name)
		running.Go(func() {
			defer func() { <-slots }()
			r, err := e.ask(ctx, q, code, scratch)
			if err != nil {
				stop(err)
				return
			}
			printing.Lock()
			defer printing.Unlock()
			rows = append(rows, r)
			cited := "yes"
			if len(r.missed) > 0 {
				cited = "no"
			}
			e.printRow(q.name, q.kind, cited, r.status, fmt.Sprintf("%.1f", r.seconds), fmt.Sprint(r.rounds),
				fmt.Sprint(r.tokens), strings.Join(r.missed, ", "))
		})
	}
	running.Wait()
	e.printTotal(rows)
	return context.Cause(ctx)
}

// A row is how one question went.
type row struct {
	status         string   // the codemap's, or "failed" if there was none
	missed         []string // the deciding code that was not cited
	seconds        float64
	rounds, tokens int
}

func (e eval) printRow(cells ...any) {
	fmt.Fprintln(e.out, strings.TrimSpace(fmt.Sprintf(rowFormat, cells...)))
}

func (e eval) printTotal(rows []row) {
	if len(rows) == 0 {
		return
	}
	var sum row
	cited := 0
	for _, r := range rows {
		sum.seconds += r.seconds
		sum.rounds += r.rounds
		sum.tokens += r.tokens
		if len(r.missed) == 0 {
			cited++
		}
	}
	n := float64(len(rows))
	e.printRow("total", "", fmt.Sprintf("%d/%d", cited, len(rows)), "", fmt.Sprintf("%.1f", sum.seconds),
		fmt.Sprint(sum.rounds), fmt.Sprint(sum.tokens), "")
	e.printRow("mean", "", "", "", fmt.Sprintf("%.1f", sum.seconds/n), fmt.Sprintf("%.1f", float64(sum.rounds)/n),
		fmt.Sprint(sum.tokens/len(rows)), "")
}

// ask returns an error if the next question would fail in the same way. A model's failure is a row.
func (e eval) ask(ctx context.Context, q question, code *source, scratch string) (row, error) {
	trace := filepath.Join(scratch, q.name+".jsonl")
	lmg := exec.CommandContext(ctx, e.lmg, "-C", scratch+"/lmg", "--timeout", e.timeout.String(), "--trace", trace, q.text)
	lmg.Cancel = func() error { return lmg.Process.Signal(syscall.SIGTERM) } // so that it cleans up
	// Through a pipe, since on a terminal each lmg would draw a status line.
	lmg.Stderr = struct{ io.Writer }{e.log}
	began := time.Now()
	output, err := lmg.Output()
	r := row{seconds: time.Since(began).Seconds()}
	r.rounds, r.tokens = readTrace(trace)

	result := answer{Status: "failed"}
	if err == nil {
		err = json.Unmarshal(output, &result)
	}
	const timedOut = 124
	if ctx.Err() != nil || err != nil && r.rounds == 0 && lmg.ProcessState.ExitCode() != timedOut {
		return r, fmt.Errorf("stopped, since lmg could not ask the model: %w", err)
	}
	r.status, r.missed = result.Status, q.missed(code, result)
	return r, nil
}

// readTrace also counts what a run spent before it failed.
func readTrace(path string) (rounds, tokens int) {
	data, _ := os.ReadFile(path)
	for text := range bytes.Lines(data) {
		var line struct {
			Type  string
			Usage struct{ Input, Output int }
		}
		if json.Unmarshal(text, &line) == nil && line.Type == "round" {
			rounds++
			tokens += line.Usage.Input + line.Usage.Output
		}
	}
	return rounds, tokens
}

// What lmg can be asked to do: a function for each mode, which returns what goes to stdout.

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// An invocation is one run of the program.
type invocation struct {
	*options
	con             *console
	stdinPointedOut bool
}

func (v *invocation) dispatch(ctx context.Context) (string, error) {
	switch v.mode {
	case modeHelp:
		return helpText, nil
	case modeVersion:
		return "lmg " + version() + "\n", nil
	case modeSkill:
		return skillText, nil
	case modeLeads:
		return v.leads(ctx)
	case modeCheck:
		return v.check(ctx)
	case modeRender:
		return v.render(ctx)
	}
	return v.ask(ctx)
}

// config also tells the redactor of the key, so even the modes that need no config call it.
func (v *invocation) config() (*config, error) {
	cfg, err := loadConfig(v.endpoint, v.model)
	v.con.secrets.add(cfg.secrets()...)
	return cfg, err
}

func (v *invocation) ask(ctx context.Context) (string, error) {
	asked, err := v.readInquiry(ctx)
	if err != nil {
		return "", err
	}
	r, err := openRepo(v.root, v.con.secrets)
	if err != nil {
		return "", err
	}
	cfg, err := v.config()
	for _, warning := range cfg.warnings {
		v.con.warn("%s", warning)
	}
	if err != nil {
		return "", err
	}
	v.pointOutTop(r)
	if terminalWidth(os.Stderr) > 0 {
		defer v.con.showStatus()()
	}
	a, err := newAgent(ctx, task{
		inquiry: asked, repo: r, cfg: cfg, con: v.con, version: version(),
		timeout: v.timeout, traceFile: v.trace, excerpts: v.excerpts || v.form != "", yolo: v.yolo,
	})
	if err != nil {
		return "", err
	}
	defer a.close()
	v.pointOutStdin()
	defer v.pointOutStdin() // its writer may be slow to start
	m, err := a.answer(ctx)
	if err != nil {
		return "", err
	}
	return v.write(m), nil
}

func (v *invocation) leads(ctx context.Context) (string, error) {
	cfg, _ := v.config()
	budget, err := cfg.surveyBudget(surveyBudget)
	if err != nil {
		return "", err
	}
	asked, err := v.readInquiry(ctx)
	if err != nil {
		return "", err
	}
	r, err := openRepo(v.root, v.con.secrets)
	if err != nil {
		return "", err
	}
	v.pointOutTop(r)
	// A budget of 0 spares the model; whoever types --leads wants some.
	leads, warning := takeSurvey(ctx, r, asked).report(cmp.Or(budget, surveyBudget))
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if warning != "" {
		v.con.warn("%s", warning)
	}
	v.pointOutStdin()
	return leads, nil
}

func (v *invocation) check(ctx context.Context) (string, error) {
	v.config()
	m, err := v.readSaved(ctx)
	if err != nil {
		return "", err
	}
	r, err := openRepo(v.root, v.con.secrets)
	if err != nil {
		return "", err
	}
	// Only git can clear a file with a secret's name, and git runs only in the sandbox.
	if m.cites(isSecretName) {
		if box, err := openSandbox(ctx, r, false, v.con); err == nil {
			r = box.view()
			box.close()
		}
	}
	evidence := newChecker(r, v.con)
	err = evidence.recheck(ctx, m)
	if stale, ok := errors.AsType[*staleError](err); ok {
		if stale.filesMissing {
			v.pointOutTop(r)
		}
		return "", fmt.Errorf("%w\n  %s", err, stale.refreshAdvice(v.root, v.operand))
	}
	if err != nil {
		return "", err
	}
	if v.excerpts {
		evidence.addExcerpts(ctx, m)
	}
	return v.write(m), nil
}

func (v *invocation) render(ctx context.Context) (string, error) {
	v.config()
	m, err := v.readSaved(ctx)
	if err != nil {
		return "", err
	}
	return v.write(m), nil
}

// write puts a codemap in the form that --render chose.
func (v *invocation) write(m *codemap) string {
	m.redact(v.con.secrets) // before escaping or wrapping can disguise a secret
	switch v.form {
	case "markdown":
		return renderMarkdown(m)
	case "text":
		width := terminalWidth(os.Stdout)
		return renderText(m, width, width > 0 && os.Getenv("NO_COLOR") == "")
	case "mermaid":
		return renderMermaid(m)
	}
	return m.encode()
}

// pointOutTop is for someone who changed folders and forgot. One who typed -C knows.
func (v *invocation) pointOutTop(r *repo) {
	if v.root == "" && r.top != r.root {
		up, _ := filepath.Rel(r.root, r.top)
		v.con.warn("this folder is only a part of its repository; to cover it all, add -C %s", shellQuote(up))
	}
}

// What lmg can be asked to do: a function for each mode, which returns what goes to stdout.

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
)

// An invocation is one run of the program.
type invocation struct {
	*options
	con           *console
	warnedOfStdin bool
}

func (v *invocation) dispatch(ctx context.Context) (output, error) {
	switch v.mode {
	case modeHelp:
		return output{stdout: helpText}, nil
	case modeVersion:
		return output{stdout: "lmg " + version() + "\n"}, nil
	case modeSkill:
		return output{stdout: skillText}, nil
	}
	// Only a question needs a sound config, but no mode may print the key.
	cfg, cfgErr := loadConfig(v.endpoint, v.model)
	v.con.secrets.add(cfg.secrets()...)
	var m *codemap
	var err error
	switch v.mode {
	case modeLeads:
		leads, err := v.leads(ctx, cfg)
		return output{stdout: leads}, err
	case modeCheck:
		m, err = v.check(ctx)
	case modeRender:
		m, err = v.readSaved(ctx)
	default:
		m, err = v.ask(ctx, cfg, cfgErr)
	}
	if err != nil {
		return output{}, err
	}
	return v.present(m), nil
}

func (v *invocation) openFolders() (*repo, error) {
	r, err := openRepo(v.root, v.con.secrets)
	for i := 0; err == nil && i < len(v.addDirs); i++ {
		err = r.addFolder(v.addDirs[i])
	}
	return r, err
}

func (v *invocation) leads(ctx context.Context, cfg *config) (string, error) {
	budget, err := cfg.surveyBudget(surveyBudget)
	if err != nil {
		return "", err
	}
	asked, folders, err := v.prepare(ctx)
	if err != nil {
		return "", err
	}
	r := folders.scan(ctx, forSurvey)
	asked = v.relate(ctx, asked, r)
	// A budget of 0 spares the model; whoever types --leads wants some.
	leads, warning := takeSurvey(ctx, r, asked).report(cmp.Or(budget, surveyBudget))
	if warning != "" && ctx.Err() == nil {
		v.con.warn("%s", warning)
	}
	v.warnIfStdinUnread()
	return v.con.secrets.redact(leads), ctx.Err()
}

// check sends nothing, so it reads the repository unscanned: only secret files are hidden.
func (v *invocation) check(ctx context.Context) (*codemap, error) {
	m, err := v.readSaved(ctx)
	if err != nil {
		return nil, err
	}
	r, err := v.openFolders()
	if err != nil {
		return nil, err
	}
	evidence := newChecker(r, v.con)
	if m.citesRevision() {
		scanned := r.scan(ctx, forSandbox)
		evidence.setListing(scanned.tree.listing)
		box, err := openSandbox(ctx, scanned, v.yolo, v.con)
		if err != nil {
			return nil, err
		}
		defer box.close()
		evidence.useHistory(box.read, box.whyNoHistory())
	}
	saved := slices.Clone(m.Nodes)
	err = evidence.recheck(ctx, m)
	if (err != nil || !slices.Equal(saved, m.Nodes)) && v.root == "" && holdsAtTop(ctx, r, saved) {
		return nil, fmt.Errorf("the codemap was saved at the repository's top, where it holds\n  add -C %s",
			shellQuote(r.nameOf(r.top)))
	}
	if stale, ok := errors.AsType[*staleError](err); ok {
		return nil, fmt.Errorf("%w\n  %s", err, v.cureFor(stale, r))
	}
	if v.reader() != noReader {
		evidence.addExcerpts(ctx, m, v.reader())
	}
	return m, err
}

func (v *invocation) reader() reader {
	switch {
	case v.form != "":
		return person
	case v.excerpts:
		return callingAgent
	}
	return noReader
}

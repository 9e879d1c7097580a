// What lmg can be asked to do: a function for each mode, which returns what goes to stdout.

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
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

// prepare returns the question, and the repository to ask it of.
func (v *invocation) prepare(ctx context.Context) (inquiry, *repo, error) {
	asked, err := v.readInquiry(ctx)
	if err != nil {
		return asked, nil, err
	}
	r, err := v.openFolders()
	if err != nil {
		return asked, nil, err
	}
	if v.root == "" && within(realPath(os.Getenv("HOME")), r.root) {
		return asked, nil, errors.New("this folder holds your whole home folder, and all that is private there\n" +
			"  run lmg in a project's folder, or name the folder with -C")
	}
	if err := r.checkNotBarred(); err != nil {
		return asked, nil, err
	}
	v.warnIfSubdir(r)
	r.addPackages(asked.framePaths())
	return asked, r, nil
}

// settle redacts the inquiry, and holds it against the tree. It must follow the walk, which learns the env files' values.
func (v *invocation) settle(ctx context.Context, asked inquiry, r *repo) inquiry {
	asked = asked.redacted(v.con.secrets)
	asked.compareWithTree(ctx, r)
	v.warnOfLinks(r)
	v.warnOfFrames(r, r.findFrames(asked.framePaths()))
	return asked
}

func (v *invocation) ask(ctx context.Context, cfg *config, cfgErr error) (*codemap, error) {
	asked, r, err := v.prepare(ctx)
	if err != nil {
		return nil, err
	}
	for _, warning := range cfg.warnings {
		v.con.warn("%s", warning)
	}
	if cfgErr != nil {
		return nil, cfgErr
	}
	if canDrawOn(os.Stderr) {
		defer v.con.showStatus()()
	}
	v.con.doing("starting the sandbox")
	box, err := openSandbox(ctx, r, v.yolo, v.con)
	if err != nil {
		return nil, err
	}
	defer box.close()
	asked = v.settle(ctx, asked, box.view())
	if err := box.attach(asked.text); err != nil {
		return nil, err
	}
	if names := asked.filesLeftOut(); names != nil {
		v.con.warn("the diff is too large to send whole, so the model has to search it for %s", listFew(names, few))
	}
	a, err := newAgent(ctx, task{
		inquiry: asked, repo: box.view(), box: box, cfg: cfg, con: v.con, version: version(),
		timeout: v.timeout, traceFile: v.trace, reader: v.reader(),
	})
	if err != nil {
		return nil, err
	}
	defer a.close()
	v.warnIfStdinUnread()
	defer v.warnIfStdinUnread() // its writer may be slow to start
	return a.answer(ctx)
}

func (v *invocation) leads(ctx context.Context, cfg *config) (string, error) {
	budget, err := cfg.surveyBudget(surveyBudget)
	if err != nil {
		return "", err
	}
	asked, r, err := v.prepare(ctx)
	if err != nil {
		return "", err
	}
	r = r.scanned(ctx, false)
	// A budget of 0 spares the model; whoever types --leads wants some.
	leads, warning := takeSurvey(ctx, r, v.settle(ctx, asked, r)).report(cmp.Or(budget, surveyBudget))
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
		box, err := openSandbox(ctx, r, v.yolo, v.con)
		if err != nil {
			return nil, err
		}
		defer box.close()
		evidence = evidence.withHistory(box.read, box.whyNoHistory())
	}
	err = evidence.recheck(ctx, m)
	if err != nil || v.reader() != noReader { // lines from disk will be printed
		r.learnEnvFiles(ctx)
	}
	if stale, ok := errors.AsType[*staleError](err); ok {
		return nil, fmt.Errorf("%w\n  %s", err, v.cureFor(stale, r))
	}
	if err == nil && v.reader() != noReader {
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

// warnIfSubdir warns when the root is below the repository's top, unless -C was given or the top was added.
func (v *invocation) warnIfSubdir(r *repo) {
	if v.root == "" && !r.isWhole() {
		v.con.warn("this folder is only a part of its repository; to cover it all, add --add-dir %s",
			shellQuote(r.nameOf(r.top)))
	}
}

// warnOfLinks names the first few links to folders outside, whose code no search would find.
func (v *invocation) warnOfLinks(r *repo) {
	for _, link := range r.tree.linksOut[:min(len(r.tree.linksOut), 5)] {
		v.con.warn("%s leads outside the repository and is not read; to include it, add --add-dir %s",
			r.nameOf(link), shellQuote(realPath(link)))
	}
}

func (v *invocation) warnOfFrames(r *repo, frames frameReport) {
	if r.packages != nil {
		v.con.warn("also readable, since what was given points there: %s", listFew(r.packages, few))
	}
	if frames.installed != nil {
		v.con.warn("another machine's frames are read in the packages here, whose versions may differ: %s",
			listFew(distinct(frames.installed, maxPlaces), few))
	}
	for _, path := range distinct(frames.ignored, few) {
		cure := "put !" + r.nameOf(path) + " in .ignore"
		if isFolder(path) {
			cure = "add --add-dir " + shellQuote(path)
		}
		v.con.warn("git ignores %s, so the frames there are not read; to include it, %s", r.nameOf(path), cure)
	}
	if frames.absent != nil {
		v.con.warn("%.300s is not on this machine, or only behind a link; "+
			"to read its package, give --add-dir a copy", frames.absent[0])
	}
}

// Asking a question, in the five steps that DESIGN.md has, and what the user is told on the way.

package main

import (
	"cmp"
	"context"
	"errors"
	"os"
)

func (v *invocation) ask(ctx context.Context, cfg *config, cfgErr error) (*codemap, error) {
	// 1. The question and the config.
	asked, folders, err := v.prepare(ctx)
	if err != nil {
		return nil, err
	}
	budget, err := v.checkConfig(cfg, cfgErr)
	if err != nil {
		return nil, err
	}
	if canDrawOn(os.Stderr) {
		defer v.con.showStatus()()
	}

	// 2. The walk.
	v.con.doing("reading the tree")
	r := folders.scan(ctx, forSandbox)
	asked = v.relate(ctx, asked, r)

	// 3. The sandbox, and whatever else may fail on this machine.
	box, err := v.startSandbox(ctx, r, asked.attachment)
	if err != nil {
		return nil, err
	}
	defer box.close()
	a, err := newAgent(task{
		inquiry: asked, repo: r, box: box, cfg: cfg, con: v.con, version: version(),
		timeout: v.timeout, traceFile: v.trace, reader: v.reader(),
	})
	if err != nil {
		return nil, err
	}
	defer a.close()

	// 4. The survey.
	var found *survey
	if budget > 0 {
		v.con.doing("surveying the repository")
		found = takeSurvey(ctx, r, asked)
		found.readCommits(ctx, box.read)
	}
	a.brief(found, budget)

	// 5. The conversation.
	v.warnIfStdinUnread()
	defer v.warnIfStdinUnread() // its writer may be slow to start
	return a.answer(ctx)
}

// checkConfig returns the survey's budget, if the config is sound.
func (v *invocation) checkConfig(cfg *config, cfgErr error) (budget int, err error) {
	for _, warning := range cfg.warnings {
		v.con.warn("%s", warning)
	}
	budget, err = cfg.surveyBudget(surveyBudget)
	return budget, cmp.Or(cfgErr, err)
}

func (v *invocation) startSandbox(ctx context.Context, r scannedRepo, attached attachment) (*sandbox, error) {
	v.con.doing("starting the sandbox")
	box, err := openSandbox(ctx, r, v.yolo, v.con)
	if err != nil {
		return nil, err
	}
	if err := box.attach(attached.file); err != nil {
		box.close()
		return nil, err
	}
	if names := attached.filesLeftOut(); names != nil {
		v.con.warn("the diff is too large to send whole, so the model has to search it for %s", listFew(names, few))
	}
	return box, nil
}

// prepare returns the question, and the folders to ask it of.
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

// relate redacts the inquiry, with the env files' secrets that the scan has learnt, and holds it against the tree.
func (v *invocation) relate(ctx context.Context, asked inquiry, r scannedRepo) inquiry {
	asked = asked.redacted(v.con.secrets)
	asked.compareWithTree(ctx, r)
	v.warnOfLinks(r)
	v.warnOfFrames(r, r.findFrames(asked.framePaths()))
	return asked
}

// warnIfSubdir warns when the root is below the repository's top, unless -C was given or the top was added.
func (v *invocation) warnIfSubdir(r *repo) {
	if v.root == "" && !r.isWhole() {
		v.con.warn("this folder is only a part of its repository; to cover it all, add --add-dir %s",
			shellQuote(r.nameOf(r.top)))
	}
}

// warnOfLinks names the first few links to folders outside, whose code no search would find.
func (v *invocation) warnOfLinks(r scannedRepo) {
	for _, link := range distinct(r.tree.linksOut, 5) {
		v.con.warn("%s leads outside the repository and is not read; to include it, add --add-dir %s",
			r.nameOf(link), shellQuote(realPath(link)))
	}
}

func (v *invocation) warnOfFrames(r scannedRepo, frames frameReport) {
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

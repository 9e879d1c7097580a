// Clues say exactly where to look: places, diffs, old maps, messages and names. Each becomes marked
// lines in definitions that are worth more than any match of words.

package main

import (
	"context"
	"slices"
)

// point marks lines of an outlined file as a clue. Earlier clues stay ahead of later ones.
func (k *ranker) point(f *rankedFile, first, last int) []*lead {
	leads := f.leadsIn(first, last)
	for _, l := range leads {
		l.mark(max(first, l.first), min(last, l.last))
		k.addClue(l)
	}
	return leads
}

func (k *ranker) addClue(l *lead) {
	if !l.clue {
		l.clue = true
		k.clues = append(k.clues, l)
		l.worth = 1 + 1/float64(len(k.clues))
	}
}

// followPlaces returns the definitions that the places lie in. A place with no line means its file's best.
func (k *ranker) followPlaces(ctx context.Context, places []place) (leads []*lead) {
	files := k.outlinePlaces(ctx, places)
	for _, p := range places {
		f := files[p.path]
		if f == nil || len(f.leads) == 0 || ctx.Err() != nil {
			continue
		}
		hasLine := func(other place) bool { return other.path == p.path && other.first > 0 }
		if hasLine(p) {
			first, last := p.settle(f)
			leads = append(leads, k.point(f, first, last)...)
		} else if !slices.ContainsFunc(places, hasLine) {
			k.addClue(byWorth(f.leads)[0])
		}
	}
	return leads
}

// outlinePlaces returns the places' files, by their paths.
func (k *ranker) outlinePlaces(ctx context.Context, places []place) map[string]*rankedFile {
	wanted := map[string]bool{}
	for _, p := range places {
		wanted[p.path] = true
	}
	byPath := map[string]*rankedFile{}
	var files []*rankedFile
	for _, f := range k.files {
		if wanted[f.path] {
			byPath[f.path] = f
			files = append(files, f)
		}
	}
	k.outline(ctx, files)
	return byPath
}

// followMessages points at the lines that hold the messages. Where one is only stored, in a translation
// file or a constant, it first points at the code that uses its key.
func (k *ranker) followMessages(ctx context.Context, sources []mention) {
	k.outline(ctx, filesOf(sources))
	keys := map[mention][]string{}
	var allKeys []string
	for _, source := range sources {
		if leads := source.file.leadsIn(source.line, source.line); len(leads) > 0 && leads[0].stores(source.line) {
			keys[source] = messageKeys(source.file.source.lines, source.line)
			allKeys = append(allKeys, keys[source]...)
		}
	}
	mentions := k.findMentions(ctx, exactTerms(allKeys), k.productionFiles())
	for _, source := range sources {
		for _, key := range keys[source] {
			uses := slices.DeleteFunc(slices.Clone(mentions[key]), source.isAt)
			if len(uses) > 0 && len(uses) <= maxMessageLines {
				k.pointAt(ctx, uses)
				break
			}
		}
	}
	k.pointAt(ctx, sources)
}

func (m mention) isAt(other mention) bool { return m.file == other.file && m.line == other.line }

// stores reports whether a line is an entry of a table, or a definition by itself.
func (l *lead) stores(line int) bool {
	return l.isTable() || l.header == line
}

func (k *ranker) pointAt(ctx context.Context, mentions []mention) {
	k.outline(ctx, filesOf(mentions))
	for _, m := range mentions {
		k.point(m.file, m.line, m.line)
	}
}

func (k *ranker) productionFiles() []*rankedFile {
	return slices.DeleteFunc(slices.Clone(k.files), func(f *rankedFile) bool { return !f.isProduction(k.asked) })
}

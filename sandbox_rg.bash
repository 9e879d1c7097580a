# shellcheck shell=bash disable=SC2154 # lmg sets program and support above this
# rg, with lmg's search rules in place of git's, which would skip tracked files and the insides of dependencies.

# rg holds an ignore file against each path as it was typed. So print the rules for what lies in a folder,
# as they read when its paths start with $typed. The examples are for the folder /r/web/, typed as ../web/.
rules_for() {
	local typed=$1 folder sign dir pattern way prefix anchor=/
	folder=$(cd "$2" && pwd -P)/
	[[ $typed == /* ]] && anchor='**' # a slash would anchor it at the working folder
	while IFS=$'\t' read -r sign dir pattern; do
		way=${folder#"$dir"}
		if [[ $dir == "$folder"* ]]; then # from inside: /r/web/lib/ and *.o give ../web/lib/*.o
			prefix=$typed${dir#"$folder"}
		elif [[ $folder != "$dir"* ]]; then # from elsewhere
			continue
		elif [[ $pattern == '**'* ]]; then # from above, for any depth: /r/ and **/*.o give ../web/**/*.o
			prefix=$typed
		elif [[ $pattern == "$way"* ]]; then # from above, leading here: /r/ and web/dist give ../web/dist
			prefix=$typed
			pattern=${pattern#"$way"}
		else
			continue
		fi
		[[ -z $prefix ]] || printf -v prefix %q "$prefix" # a folder's name is no pattern
		printf '%s\n' "${sign#-}$anchor$prefix$pattern"
	done <"$support/search-rules"
}

rules() {
	rules_for '' .
	for word; do
		if [[ ($word == /* || $word == ..*) && -d $word ]]; then rules_for "${word%/}/" "$word"; fi
	done
}

# rg does not lift an ignore file that it is given when it is asked to ignore nothing.
unrestricted='^(-[cilnosvwFHIPSU]*u|--unrestricted$|--no-ignore(-vcs)?$)'
previous=
for word; do
	[[ $word == -- ]] && break
	[[ $word =~ $unrestricted && $previous != -e ]] && exec "$program" "$@"
	previous=$word
done
exec "$program" --no-ignore-vcs --ignore-file <(rules "$@" 2>/dev/null) "$@"

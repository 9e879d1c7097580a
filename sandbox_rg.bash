# shellcheck shell=bash disable=SC2154 # lmg sets program and support above this
# rg, with lmg's search rules in place of git's, which would skip tracked files and the insides of dependencies.

# rg holds an ignore file against each path as it was typed. So print the rules for what lies in the folder $2,
# as they read when its name is $1.
rules_for() {
	local real sign dir pattern start=/
	real=$(cd "$2" && pwd -P)/
	[[ $1 == /* ]] && start='**'
	while IFS=$'\t' read -r sign dir pattern; do
		sign=${sign#-}
		if [[ $dir == "$real"* ]]; then
			dir=$1${dir#"$real"}
		elif [[ $real == "$dir"* && $pattern == '**'* ]]; then # a rule from above, for any depth
			dir=$1
		elif [[ $real == "$dir"* && $dir$pattern == "$real"* ]]; then # or one that leads here
			pattern=${pattern#"${real#"$dir"}"} dir=$1
		else
			continue
		fi
		[[ -z $dir ]] || printf -v dir %q "$dir"
		printf '%s\n' "$sign$start$dir$pattern"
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
for word; do
	[[ $word =~ $unrestricted ]] && exec "$program" "$@"
done
exec "$program" --no-ignore-vcs --ignore-file <(rules "$@" 2>/dev/null) "$@"

# shellcheck shell=bash disable=SC2154 # lmg sets program and support above this
# git, with the shadow git folder of the checkout that it is run in, if that has one.

# Print the folder that git's own options lead to.
working_folder() {
	while [[ $1 == -* ]]; do
		case $1 in
		-C) cd "$2" && shift || return ;;
		-c) shift ;;
		esac
		shift
	done
	pwd -P
}

dir=$(working_folder "$@" 2>/dev/null)
until [[ -z $dir || -e $dir/.git ]]; do dir=${dir%/*}; done
if [[ -d $support/shadows$dir/.git ]]; then
	export GIT_DIR=$support/shadows$dir/.git GIT_WORK_TREE=$dir
else
	unset GIT_DIR GIT_WORK_TREE
fi
exec "$program" "$@"

# shellcheck shell=bash disable=SC2154,SC2034
# For tools/patch: gets the base out of the user's tree, and applies patches to
# a copy.  The tree and its repository are only read.

in_tree() { git -C "$tree" "$@"; }

# Sets $base_id, which names the base's content, $base_name and $base_revision.
identify_base() {
	[ -d "$tree" ] || fail "--tree names no folder: $tree"
	if [ -e "$tree/.git" ] || [ -f "$tree/HEAD" ]; then
		in_tree rev-parse --git-dir >/dev/null || fail "git cannot read $tree"
		base_id=$(in_tree rev-parse -q --verify --end-of-options "${base:-HEAD}^{commit}") ||
			fail "$tree has no commit \"${base:-HEAD}\""
		in_tree cat-file -e "$base_id:src/include/storage/spin.h" 2>/dev/null || fail "$tree is not a PostgreSQL source tree"
		base_revision=${base_id:0:12}
		base_name="commit $base_revision, $(in_tree log -1 --no-show-signature --encoding=UTF-8 --format='%cs, %s' "$base_id")"
		return
	fi
	[[ -f $tree/src/include/storage/spin.h && -f $tree/configure ]] || fail "$tree is not a PostgreSQL source tree"
	[ -z "$base" ] || fail "--base needs a git repository, and $tree is none"
	[ ${#patches[@]} -gt 0 ] || fail "$tree is no git repository, so it has no uncommitted changes; name a patch"
	mkdir "$scratch/unpacked"
	cp -R "$tree/." "$scratch/unpacked"
	chmod -R u+w "$scratch/unpacked"
	[ ! -f "$scratch/unpacked/GNUmakefile" ] || quietly "$scratch/clean.log" make -C "$scratch/unpacked" distclean ||
		fail "could not clean a copy of $tree"
	base_id=$(cd "$scratch/unpacked" && find . -type f -exec sha256sum {} + | sort | short_hash)
	base_revision=
	base_name="a tree outside git, with the hash $base_id"
}

short_hash() { sha256sum | cut -c1-16; }

# export_base DIRECTORY
export_base() {
	mkdir -p "$1"
	if [ -n "$base_revision" ]; then
		in_tree -c core.autocrlf=false archive "$base_id" | tar -C "$1" -xf -
	else
		cp -pR "$scratch/unpacked/." "$1"
	fi
}

# apply_diff FILE NAME.  With fuzz, a hunk could land in another CPU's code.
apply_diff() {
	local strip=1
	! grep -qE '^(\+\+\+|---) (src|contrib)/' "$1" || strip=0
	quietly "$scratch/patch.log" patch -d "$patched_source" "-p$strip" --fuzz=0 --forward --batch --silent \
		--no-backup-if-mismatch --reject-file=- -i "$1" ||
		fail "$2 does not apply to $base_name; --base chooses another commit"
}

has_hunks() { grep -qaE '^(@@ -[0-9]|\*{15}|rename from )' "$1"; }

# apply_patch FILE: a diff, a mail or a mailbox, perhaps with CRLF or gzipped.
# Adds to $patch_names.  Returns 1 if the file is not empty but holds no diff.
apply_patch() {
	local name=${1##*/} work subject='' mail applied=1
	work=$(mktemp -d "$scratch/mail.XXXXXX")
	gzip -dcf <"$1" >"$work/raw" || fail "could not read $1"
	LC_ALL=C sed $'1s/^\xEF\xBB\xBF//; s/\r$//' "$work/raw" >"$work/text"
	grep -q '[^[:space:]]' "$work/text" || applied=0

	if LC_ALL=C sed '/^$/q' "$work/text" | grep -qaiE '^(From|Subject): '; then
		! grep -qaiE '^(Content-[a-z]+:.*|[[:space:]]+(file)?)name\*?=.*[.](t?gz|zip|tar|bz2|xz|zst)"?;?$' "$work/text" ||
			fail "$name has a packed attachment, which may hold a part of the patch; save the patches as files, and name those"
		git mailsplit -b -o"$work" "$work/text" >/dev/null
		for mail in "$work"/[0-9]*; do
			git mailinfo "$mail.message" "$mail.decoded" <"$mail" >"$mail.about" || fail "could not decode the mail in $name"
			LC_ALL=C sed $'s/\r$//' "$mail.decoded" >"$mail.diff"
			has_hunks "$mail.diff" || continue
			apply_diff "$mail.diff" "$name"
			subject+="${subject:+; }$(sed -n 's/^Subject: //p' "$mail.about")"
			applied=0
		done
	elif has_hunks "$work/text"; then
		apply_diff "$work/text" "$name"
		applied=0
	fi
	((applied != 0)) || patch_names+=("$name${subject:+ ($subject)}")
	return "$applied"
}

# A series may be a folder, and may begin with a cover letter.
apply_patches() {
	local given file files=()
	for given in "${patches[@]}"; do
		if [ -d "$given" ]; then files+=("$given"/*); else files+=("$given"); fi
	done
	for file in "${files[@]}"; do
		[[ -r $file && ! -d $file ]] || fail "cannot read the patch $file"
		apply_patch "$file" || [[ ${file##*/} == *0000-* && ${#files[@]} -gt 1 ]] ||
			fail "$file holds no diff; it must be a diff, or a mail with one as text, in UTF-8 and not quoted"
	done
}

# git diff would refresh the user's index.  New files count once they are used.
apply_uncommitted_changes() {
	local file
	[ "$(in_tree rev-parse --is-bare-repository)" = false ] || fail "$tree is a bare repository; name a patch"
	in_tree -c core.autocrlf=input diff-index --patch "$base_id" >"$scratch/uncommitted"
	patch_names=("the tree's changes against the base, committed or not")
	! has_hunks "$scratch/uncommitted" || apply_diff "$scratch/uncommitted" "the tree's diff"
	while IFS= read -r -d '' file; do
		[[ $file == *.h ]] || grep -qF "$(basename "$file" .c).o" "$scratch/uncommitted" || continue
		mkdir -p "$patched_source/${file%/*}"
		cp "$tree/$file" "$patched_source/$file"
	done < <(in_tree ls-files -z --others --exclude-standard -- 'src/*.[ch]')
}

# Sets $patched_source, $patch_names, $patch_id and $changed, the files that differ.
make_patched_source() {
	patched_source=$scratch/patched
	patch_names=()
	export_base "$scratch/base"
	cp -pR "$scratch/base" "$patched_source"
	if [ ${#patches[@]} -gt 0 ]; then apply_patches; else apply_uncommitted_changes; fi

	(git -C "$scratch" -c core.quotepath=off diff --no-index --no-renames --no-ext-diff --name-status base patched || true) |
		cut -f 2 | cut -d / -f 2- >"$scratch/changed"
	changed=()
	while IFS= read -r file; do changed+=("$file"); done <"$scratch/changed"
	patch_id=$(cd "$patched_source" && xargs -r -d '\n' sha256sum <"$scratch/changed" 2>&1 | short_hash) || true
}

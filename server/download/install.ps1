# Installs brainmod from your team's server into $env:BRAINMOD_INSTALL_DIR, by default ~\.local\bin.
# It runs inside the caller's session, so it keeps its variables in a block and never calls exit.
& {
    $ErrorActionPreference = 'Stop'
    $ProgressPreference = 'SilentlyContinue' # the progress bar slows a download badly
    $server = '@SERVER@'

    $arch = if ($env:PROCESSOR_ARCHITEW6432) { $env:PROCESSOR_ARCHITEW6432 } else { $env:PROCESSOR_ARCHITECTURE }
    $platform = "windows_$arch".ToLower()
    $dir = if ($env:BRAINMOD_INSTALL_DIR) { $env:BRAINMOD_INSTALL_DIR } else { Join-Path (Join-Path $HOME '.local') 'bin' }

    $listed = Invoke-RestMethod "$server/download/checksums.txt"
    if ($listed -notmatch "(?m)^([0-9a-f]{64})  (brainmod_$platform(\.zip)?)$") {
        throw "$server has no brainmod for $platform. Ask its operator to set BRAINMOD_DOWNLOADS, or run 'go install ./cmd/brainmod' in a clone."
    }
    $sum, $name = $Matches[1], $Matches[2]

    $work = (New-Item -ItemType Directory -Path (Join-Path $dir "brainmod-$([guid]::NewGuid())")).FullName
    try {
        $download, $program, $target = (Join-Path $work $name), (Join-Path $work 'brainmod.exe'), (Join-Path $dir 'brainmod.exe')
        Invoke-WebRequest -UseBasicParsing -OutFile $download "$server/download/$name"
        if ((Get-FileHash -Algorithm SHA256 -LiteralPath $download).Hash -ne $sum) {
            throw "$name does not match its checksum, so nothing was installed; try again."
        }
        if ($name.EndsWith('.zip')) {
            Expand-Archive -LiteralPath $download -DestinationPath $work
        } else {
            Move-Item -LiteralPath $download $program
        }
        $version = & $program version
        if ($LASTEXITCODE -ne 0) { throw "The server's brainmod does not run on this machine, so nothing was installed." }

        # A running program cannot be replaced or removed, but it can be renamed.
        if (Test-Path -LiteralPath $target) { Move-Item -LiteralPath $target "$target.$([guid]::NewGuid()).old" }
        Move-Item -LiteralPath $program $target
        Get-ChildItem -LiteralPath $dir -Filter 'brainmod.exe.*.old' | Remove-Item -ErrorAction SilentlyContinue
    } finally {
        Remove-Item -LiteralPath $work -Recurse -Force
    }

    Write-Host "Installed $version in $dir"
    if (($env:PATH -split [IO.Path]::PathSeparator) -notcontains $dir) {
        $env:PATH = "$dir$([IO.Path]::PathSeparator)$env:PATH"
        Write-Host "That folder is on your PATH in this window only. Add it under 'Edit environment variables for your account'."
    }
}

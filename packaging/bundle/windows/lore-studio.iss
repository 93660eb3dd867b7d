; UNTRIED. An installer for Inno Setup 6.3 or later, made from the bundle in dist:
;     iscc /DVersion=0.1.0 packaging\bundle\windows\lore-studio.iss

[Setup]
AppName=Lore Studio
AppVersion={#Version}
DefaultDirName={autopf}\Lore Studio
DisableProgramGroupPage=yes
PrivilegesRequired=lowest
ArchitecturesInstallIn64BitMode=x64compatible
ChangesAssociations=yes
SourceDir=..\..\..\dist
OutputDir=.
OutputBaseFilename=lore-studio-{#Version}-setup
UninstallDisplayIcon={app}\lore-studio-window.exe

[InstallDelete]
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "lore-studio\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\Lore Studio"; Filename: "{app}\lore-studio-window.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\.lore"; ValueType: string; ValueData: "LoreStudio.Project"; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\LoreStudio.Project"; ValueType: string; ValueData: "Lore Studio project"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\LoreStudio.Project\DefaultIcon"; ValueType: string; ValueData: "{app}\lore-studio-window.exe,0"
Root: HKA; Subkey: "Software\Classes\LoreStudio.Project\shell\open\command"; ValueType: string; ValueData: """{app}\lore-studio-window.exe"" ""%1"""

# Fedora takes no kernel modules. Build with "--without dkms" for it.
%bcond_without dkms

Name:           hwcnt
Version:        0.3.0
Release:        1%{?dist}
Summary:        Read any vendor's RDMA counters under one vocabulary
Group:          System/Networking
License:        GPL-2.0-only OR Linux-OpenIB
Source0:        %{name}-%{version}.tar.gz
ExclusiveArch:  x86_64 aarch64 ppc64le riscv64

# On EL9, several of these are in CRB. pandoc, uthash-devel and dkms are in EPEL.
BuildRequires:  cmake >= 3.18
BuildRequires:  gcc
BuildRequires:  libunistring-devel
BuildRequires:  pandoc
BuildRequires:  pkgconfig(gnutls)
BuildRequires:  pkgconfig(inih)
BuildRequires:  pkgconfig(json-c)
BuildRequires:  pkgconfig(libibmad)
BuildRequires:  pkgconfig(libibumad)
BuildRequires:  pkgconfig(libibverbs)
BuildRequires:  pkgconfig(libmicrohttpd)
BuildRequires:  pkgconfig(libnl-3.0)
BuildRequires:  pkgconfig(libnl-genl-3.0)
BuildRequires:  pkgconfig(libnl-route-3.0)
BuildRequires:  pkgconfig(libarchive)
BuildRequires:  pkgconfig(libpcap)
BuildRequires:  pkgconfig(librdmacm)
BuildRequires:  pkgconfig(nettle)
BuildRequires:  pkgconfig(libxcrypt)
BuildRequires:  pkgconfig(ncursesw)
BuildRequires:  pkgconfig(smartcols)
BuildRequires:  pkgconfig(zlib)
BuildRequires:  systemd-rpm-macros
BuildRequires:  uthash-devel
Requires:       %{name}-libs%{?_isa} = %{version}-%{release}
Requires:       libarchive.so.13()(64bit)
Suggests:       %{name}-provider

%description
The hwcnt command shows, follows, compares and exports the counters of RDMA
cards, and sets their optional counters and congestion parameters at boot.
It needs no module and no provider.

%package libs
Summary:        Library that reads any vendor's RDMA counters
Group:          System/Networking

%description libs
libhwcnt merges the kernel's statistics into snapshots, and gives their
differences and rates under one set of names.

%package devel
Summary:        Development files for libhwcnt
Group:          Development/Libraries
Requires:       %{name}-libs%{?_isa} = %{version}-%{release}

%description devel
The header and the man pages of libhwcnt.

%package provider
Summary:        Verbs counters for any Ethernet interface
Group:          System/Networking
Requires:       %{name}-libs%{?_isa} = %{version}-%{release}
Requires:       libibverbs%{?_isa} >= 39
Requires:       libarchive.so.13()(64bit)
Conflicts:      libibverbs >= 66

%description provider
The libibverbs provider for hwcnt devices, which give an Ethernet interface
flow counters, port counters, raw packet queue pairs and DCQCN. It also has
the embedded device of "hwcnt run" and the library of "hwcnt stat --verbs",
which need no kernel module.

%package provider-devel
Summary:        Development files for libhwcntdv
Group:          Development/Libraries
Requires:       %{name}-provider%{?_isa} = %{version}-%{release}

%description provider-devel
The header and the man pages of the calls that the standard verbs lack.

%if %{with dkms}
%package dkms
Summary:        Source of the hwcnt kernel module
Group:          System/Networking
BuildArch:      noarch
Requires:       dkms
Requires(post): dkms
Requires(preun): dkms

%description dkms
DKMS builds the driver from this package, for each kernel whose headers are
installed.
%endif

%prep
%autosetup

%build
%cmake -DHWCNT_TESTS=OFF -DCMAKE_SKIP_INSTALL_RPATH=ON \
       -DHWCNT_UNITDIR=%{_unitdir} -DHWCNT_UDEVDIR=%{_udevrulesdir}
%cmake_build

%install
%cmake_install
install -D -m 644 redhat/50-hwcnt.preset %{buildroot}%{_presetdir}/50-hwcnt.preset
%if %{without dkms}
rm -r %{buildroot}%{_usrsrc}
%endif

%post
%systemd_post hwcnt.service hwcnt-export.service hwcnt-keep.timer

%preun
%systemd_preun hwcnt.service hwcnt-export.service hwcnt-keep.timer

%postun
%systemd_postun_with_restart hwcnt-export.service

%ldconfig_scriptlets libs
%ldconfig_scriptlets provider

%if %{with dkms}
%post dkms
dkms add -m %{name} -v %{version} --rpm_safe_upgrade || :
dkms install -m %{name} -v %{version} || :

%preun dkms
dkms remove -m %{name} -v %{version} --all --rpm_safe_upgrade || :
%endif

%files
%dir %{_sysconfdir}/hwcnt
%config(noreplace) %{_sysconfdir}/hwcnt/hwcnt.conf
%{_bindir}/hwcnt
%{_datadir}/bash-completion/completions/hwcnt
%{_datadir}/hwcnt/
%{_docdir}/hwcnt/
%dir %{_libdir}/hwcnt
%{_libdir}/hwcnt/hwcnt-export
%{_libdir}/hwcnt/hwcnt-probe
%{_mandir}/man[157]/hwcnt.*
%{_presetdir}/50-hwcnt.preset
%{_udevrulesdir}/91-hwcnt.rules
%{_unitdir}/hwcnt*.service
%{_unitdir}/hwcnt-keep.timer

%files libs
%license COPYING.md
%{_libdir}/libhwcnt.so.1*

%files devel
%{_includedir}/hwcnt.h
%{_includedir}/libhwcnt/
%{_libdir}/libhwcnt.so
%{_libdir}/pkgconfig/libhwcnt.pc
%{_mandir}/man3/hwcnt_*

%files provider
%license COPYING.md
%config(noreplace) %{_sysconfdir}/libibverbs.d/hwcnt.driver
%dir %{_libdir}/hwcnt
%{_libdir}/hwcnt/*.so
%{_libdir}/hwcnt/hwcnt-flow
%{_libdir}/hwcnt/hwcnt-server
%{_libdir}/libhwcntdv.so.1*
%{_libdir}/libibverbs/libhwcnt-rdmav*.so

%files provider-devel
%{_includedir}/infiniband/hwcntdv.h
%{_libdir}/libhwcntdv.so
%{_libdir}/pkgconfig/libhwcntdv.pc
%{_mandir}/man3/hwcntdv_*

%if %{with dkms}
%files dkms
%license COPYING.md
%{_usrsrc}/%{name}-%{version}/
%endif

%changelog
* Thu Dec 31 2026 The hwcnt maintainers <maintainers@hwcnt.example> - 0.3.0-1
- See CHANGELOG.md.

* Sun Dec 27 2026 The hwcnt maintainers <maintainers@hwcnt.example> - 0.2.0-1
- See debian/changelog in the source.

* Sat Dec 26 2026 The hwcnt maintainers <maintainers@hwcnt.example> - 0.1.0-1
- First release.
